"""Records, from files to sentences."""

import datetime
import json
import re

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import sacrebleu
from conftest import cli, people, write_rows
from hypothesis import given
from hypothesis import strategies as st

import keygist
from keygist import KeygistError
from keygist.config import TextSettings
from keygist.features.record import read_record
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import SPECIALS, Vocabulary
from keygist.io.formats.number_formats import shown_number
from keygist.io.records import source_record
from keygist.metrics.bleu import score_bleu
from keygist.training.run import train

MIRA = {"name": "Tolk", "birthYear": 1961, "trade": "kites"}
TOLD = "Tolk was born in 1961. Tolk sells kites."


@pytest.fixture(scope="module")
def folder(structured):
    return structured("table2text")


def values(table):
    record = source_record({"table": table})
    return {name: record.text[start:end] for name, start, end in record.parts()}


def passage_of(table, window=64, **guidance):
    vocabulary = Vocabulary(list(SPECIALS), 4, fields={"": 2})
    record, settings = source_record({"table": table}), TextSettings(window=window)
    return read_record(record, Tokenizer("word"), settings, vocabulary, **guidance)


def test_it_copies_new_values_and_tells_fields_that_writers_often_drop(folder):
    rows = people(20, 3)
    wanted = [
        "{name} was born in {birthYear}. {name} sells {trade}.".format(**row["table"])
        for row in rows
    ]
    results = keygist.describe(rows, model=folder)
    assert sum(str(result) == text for result, text in zip(results, wanted, strict=True)) >= 18
    assert [str(keygist.describe(row, model=folder)) for row in rows] == list(map(str, results))


@given(
    st.permutations(list(MIRA.items())), st.sampled_from(["birthYear", "birth_year", "BIRTH YEAR"])
)
def test_neither_order_nor_spelling_of_fields_matters(folder, items, spelling):
    record = {spelling if name == "birthYear" else name: value for name, value in items}
    result = keygist.describe(record, model=folder)
    assert str(result) == TOLD
    assert {span.field for span in result.spans} == set(record)
    for span in result.spans:
        piece = str(record[span.field])[span.source_start : span.source_end]
        assert result.output[span.start : span.end] == piece


def test_a_required_field_is_stated_and_an_absent_one_is_unmet(folder):
    records = [MIRA | {"birthYear": year} for year in (1961, 1974, "007", "1.80", None)]
    *results, absent = keygist.describe(records, model=folder, require_field="birth_year", words=5)
    assert list(map(str, results)) == [
        f"Tolk was born in {year}." for year in (1961, 1974, "007", "1.80")
    ]
    assert absent.unmet == ["birth_year"] and not any(map(str.isdigit, absent.output))


def test_a_field_that_could_only_be_garbled_is_left_out_unless_required(folder):
    record = MIRA | {"phone": "555-0199"}
    result = keygist.describe(record, model=folder)
    assert (str(result), result.condensed) == (TOLD, True)
    assert "555-0199" in keygist.describe(record, model=folder, require_field=["phone"]).output
    assert [t.key for t in passage_of(MIRA, avoid=["kites"]).tokens] == ["tolk", "1961"]


@pytest.mark.parametrize("name", ["Quill & Lantern", "St. Brannock's Old Hall", "青川小馆"])
def test_a_name_unlike_any_in_training_is_written_whole(folder, name):
    result = keygist.describe(MIRA | {"name": name}, model=folder)
    assert name in result.output and not result.unmet
    assert "Quill Lantern" not in result.output and "青川馆" not in result.output


@pytest.mark.parametrize("year", [-44, "<1900", "~1500"])
def test_a_number_keeps_its_sign(folder, year):
    assert str(keygist.describe(MIRA | {"birthYear": year}, model=folder)) == TOLD.replace(
        "1961", str(year)
    )


def test_references_and_guidance_are_not_fields(folder):
    row = MIRA | {"id": "a", "summary": "Zorb", "avoid": ["never"]}
    result = keygist.describe(row, model=folder)
    assert (result.id, str(result), result.condensed) == ("a", TOLD, False)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("Some text.", "text is not a record"),
        ({"text": "Some text."}, "text is not a record"),
        ({"colour": "red"}, r"knows none of the record's fields \(colour\); it was trained on"),
        ({"table": [1]}, "must be an object"),
        ({"table": "name[Tolk]"}, "not a JSON object"),
        ({"name": "\ud800"}, "not valid Unicode"),
        (dict.fromkeys(map(str, range(10_001)), 1), "the limit is 10,000"),
    ],
)
def test_bad_records(folder, record, message):
    with pytest.raises(KeygistError, match=message):
        keygist.describe(record, model=folder)


def test_empty_records_and_wrong_models(folder):
    assert [r.output for r in keygist.describe([{"table": {}}, {"name": " "}], model=folder)] == [
        "",
        "",
    ]
    with pytest.raises(KeygistError, match="keygist train table2text --train"):
        keygist.describe(MIRA)
    with pytest.raises(KeygistError, match="is for `describe`, not `headline`"):
        keygist.headline("Text.", model=folder)


def test_values_stay_as_written():
    table = {"wins": 0, "code": "007", "height": "1.80", "died": None, "note": "a_b_c *x*"}
    assert values(table) == {"wins": "0", "code": "007", "height": "1.80", "note": "a_b_c *x*"}
    assert [token.key for token in passage_of(table).tokens][:3] == ["0", "007", "1.80"]
    nested = {
        "club": {"name": "Fen", "cups": [1, 2]},
        "kin": [{"n": "A"}, {"n": "B"}],
        "pro": False,
    }
    nested |= {"born": datetime.datetime(1961, 3, 4), "gap": float("nan"), "year": 1961.0}
    assert values(nested) == {
        "club.name": "Fen",
        "club.cups": "1, 2",
        "kin.n": "A",
        "kin#2.n": "B",
        "pro": "no",
        "born": "1961-03-04",
        "year": "1961",
    }


def test_positions_restart_in_each_field_and_a_long_record_keeps_every_beginning():
    places = passage_of({"a": "x y z", "b": "w"}).structure["fields"][:, 2:]
    assert places.tolist() == [[1, 3], [2, 2], [3, 1], [1, 1]]
    long = passage_of({"a": "x " * 99 + "y", "b": "v w", "c": "u"}, window=8)
    assert ("".join(token.key for token in long.tokens), long.condensed) == ("xxxxxvwu", True)
    assert passage_of({"a": "x " * 40}).structure["fields"][:, 2:].max() == 30


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7, "000", "007"),
        (1.8, "0.00", "1.80"),
        (1.8, "General", 1.8),
        (0.125, "0%", "13%"),
        (-1234.5, '"£"#,##0.00_);[Red]("£"#,##0.00)', "-£1,234.50"),
        (20, "[$€-407]#,##0.##", "€20"),
        (1500, "0.0E+00", 1500),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, number_format, shown):
    assert shown_number(value, number_format) == shown


def test_every_format_gives_the_same_sentences(folder, tmp_path):
    header, row = ["Name", "Birth Year", "trade"], ["Tolk", "1.80", "kites"]
    text = '{"Name": "Tolk", "Birth Year": 1.80, "trade": "kites", "died": null}'
    files = {
        "a.jsonl": text.encode(),
        "a.json": f'[{{"table": {text}}}]'.encode(),
        "a.csv": "Staff\r\n\r\nName;Birth Year;trade\r\nTolk;1.80;kites\r\n".encode("utf-16"),
        "cell.csv": ('id,table\n1,"' + text.replace('"', '""') + '"').encode(),
        "a.box": b"name_1:Tolk\timage:<none>\tbirth_year_1:1.80\ttrade_1:kites\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    book = openpyxl.Workbook()
    for cells in (["Staff"], header, ["Tolk", 1.8, "kites"]):
        book.active.append(cells)
    book.active["B3"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    table = pyarrow.Table.from_pylist([dict(zip(header, row, strict=True))])
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    wanted = TOLD.replace("1961", "1.80")
    assert cli("describe", tmp_path, "--model", folder).stdout == f"{wanted}\n" * 7
    rows = keygist.read(tmp_path, fields=["name", "table"])
    assert list(map(str, keygist.describe(rows, model=folder))) == [wanted] * 7

    assert not cli(
        "describe", tmp_path / "a.jsonl", "--model", folder, "-o", tmp_path / "o.jsonl"
    ).stderr
    written = json.loads((tmp_path / "o.jsonl").read_text())
    assert (written["Birth Year"], written["output"]) == (1.8, wanted)


def test_bad_files_are_named_and_the_rest_go_on(folder, tmp_path):
    (tmp_path / "a.box").write_text("no colon\nname_1:Tolk\tbirth_year_1:1961\ttrade_1:kites\n")
    (tmp_path / "b.csv").write_text("colour,size\nred,3\n")
    done = cli("describe", tmp_path, "--model", folder)
    assert (done.returncode, done.stdout) == (1, f"\n{TOLD}\n\n")
    assert "a.box, row 1: not a WikiBio record" in done.stderr
    assert "b.csv: no column that the model knows (columns found: colour, size" in done.stderr


def test_training_reads_flat_rows_and_wikibio_and_fine_tuning_adds_fields(folder, tmp_path):
    (tmp_path / "a.box").write_text("name_1:ada\tname_2:vale\tteam_1:-lrb-\tteam_2:fen\n" * 4)
    (tmp_path / "a.sent").write_text("ada vale -lrb- fen -rrb- .\n" * 4)
    (tmp_path / "a.csv").write_text("name,team,Story\n" + "ada vale,( fen,ada vale ( fen ) .\n" * 4)
    options = {"steps": 25, "start_from": folder, "quiet": True, "threads": 1}
    options |= {"settings": {"learning_rate": 0.02, "precision": "float32"}}
    boxed, flat = [tmp_path / "a.box", tmp_path / "a.sent"], tmp_path / "a.csv"
    models = [
        train("table2text", boxed, boxed, tmp_path / "boxed", **options),
        train("table2text", flat, flat, tmp_path / "flat", summary_field="story", **options),
    ]
    assert len({(model / "weights.safetensors").read_bytes() for model in models}) == 1
    assert list(keygist.load(models[0]).blueprint.vocabulary.fields)[3:] == ["team"]
    assert "fen" in keygist.describe({"name": "ada vale", "team": "fen"}, model=models[0]).output


def test_unknown_words_are_replaced_as_published_and_nothing_else_is(structured):
    sizes = {"vocabulary": 16, "source_vocabulary": 16}
    outputs = []
    for replacing in (False, True):
        folder = structured("table2text", 60, copy_head=False, replace_unknown=replacing, **sizes)
        outputs.append(keygist.describe(MIRA, model=folder, raw=True, beam=1).output.lower())
    pattern = re.escape(outputs[0]).replace("<unk>", "(tolk|1961|kites)")
    assert "<unk>" in outputs[0] and re.fullmatch(pattern, outputs[1])


def test_evaluate_gives_sacrebleus_score(folder, tmp_path):
    rows = people(12, 4)
    report = keygist.evaluate(folder, write_rows(tmp_path / "rows.jsonl", rows))
    outputs = list(map(str, keygist.describe(rows, model=folder)))
    theirs = sacrebleu.corpus_bleu(outputs, [[row["summary"] for row in rows]], lowercase=True)
    assert report["bleu"] == pytest.approx(theirs.score, abs=1e-3)
    low, high = report["intervals"]["bleu"]
    assert report["baseline"]["bleu"] < low < report["bleu"] < high
    groups = [["The red fox ran far.", "A fox ran."], ["小猫在河边吃鱼"]]
    uneven = sacrebleu.corpus_bleu(
        ["the red fox ran", "小猫在吃鱼"],
        [[groups[0][0], groups[1][0]], [groups[0][1], None]],
        lowercase=True,
        tokenize="zh",
    )
    assert score_bleu(["the red fox ran", "小猫在吃鱼"], groups)["bleu"] == pytest.approx(
        uneven.score, abs=1e-3
    )
