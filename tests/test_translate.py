"""`hm-gdc`: its equations, its two training steps, and the job."""

import csv
import json
import random
from functools import cache

import numpy as np
import pytest
import torch
from conftest import TINY, cli, write_rows
from hypothesis import given
from hypothesis import strategies as st

import keygist
from keygist import KeygistError
from keygist.features.tokenizer import Tokenizer
from keygist.features.translation import FLIP, cut_pieces, cut_runs, target_keys
from keygist.features.vocabulary import END, SPECIALS, START, Vocabulary
from keygist.models import ARCHITECTURES, build_network
from keygist.runtime.folder import read_weights
from keygist.runtime.likelihood import log_likelihoods
from keygist.search.glossary import Glossary
from keygist.search.guidance import Guidance, Request
from keygist.text.document import Document
from keygist.training.run import train
from keygist.training.settings import make_config

THINGS = {"船": "boats", "梨": "pears", "灯": "lamps", "鼓": "drums", "茶": "tea", "盐": "salt"}
ACTS = {"卖": "sells", "买": "buys", "要": "wants"}
SMALL = TINY | {"heads": 2, "encoder_layers": 1, "decoder_layers": 1, "window": 12, "run": 4}
SMALL |= {"batch_size": 24, "output_layer": "float32", "context_from": 0.3, "smoothing": 0}
SMALL |= {"optimizer": "adamw"}
FORMS = [
    {},
    {"document": "encoder", "descent": "words", "copy_head": False},
    {"document": "decoder", "scope": "run", "encoder_layers": 2, "decoder_layers": 2},
    {"form": "recurrent"},
]
VOCABULARY = Vocabulary([*SPECIALS, *"abcdefgh"], 12)


def stories(count, seed):
    """Only the last sentence says who acts in the others."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        who, name, pronoun = rng.choice([("男", "Tom", "He"), ("女", "Ann", "She")])
        pairs = []
        for _ in range(2):
            act, thing = rng.choice(list(ACTS)), rng.choice(list(THINGS))
            number = rng.choice(["", f"{rng.randrange(1000, 9999)} "])
            pairs.append(
                (f"{act}{number.strip()}{thing}", f"{pronoun} {ACTS[act]} {number}{THINGS[thing]}.")
            )
        pairs += [(f"那是{who}", f"That is {name},"), ("对吧", "is it not?")]
        rows.append(
            dict(zip(("sentences", "target"), map(list, zip(*pairs, strict=True)), strict=True))
        )
    return rows


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    @cache
    def folder_of(steps=260, start_from=None, **settings):
        folder = tmp_path_factory.mktemp("hm-gdc")
        files = [write_rows(folder / f"{n}.jsonl", stories(n, n)) for n in (300, 6)]
        options = {"steps": steps, "start_from": start_from, "threads": 1, "quiet": True}
        return train("hm-gdc", *files, folder / "model", settings=SMALL | settings, **options)

    return folder_of


@pytest.fixture(scope="module")
def model(translator):
    return keygist.load(translator())


def network_of(settings, awake=False):
    torch.manual_seed(0)
    config = make_config("hm-gdc", "en", None, SMALL | settings)
    network = ARCHITECTURES["hm-gdc"](config.network, VOCABULARY).eval()
    for weight in network.parameters() if awake else ():
        weight.data += 0.2 * torch.randn_like(weight)
    return network


def first_loss(network, source):
    target = torch.zeros(*source.shape[:2], 3, dtype=torch.int64)
    target[0, 0] = torch.tensor([5, 6, END])
    return network({"source": source, "target": target})["nll"].item()


SOURCE = torch.tensor([[[4, 5, 0], [6, 7, 8], [9, 0, 0]], [[10, 4, 0], [5, 5, 0], [0, 0, 0]]])


@pytest.mark.parametrize("settings", FORMS)
def test_with_its_zero_start_it_is_the_sentence_level_model(settings):
    network = network_of(settings)
    plain = network_of(settings | {"document": "none", "scope": "sentence"})
    plain.load_state_dict(network.state_dict(), strict=False)
    assert first_loss(network, SOURCE) == pytest.approx(first_loss(plain, SOURCE), abs=1e-5)


@pytest.mark.parametrize("settings", FORMS)
def test_a_later_sentence_matters_and_another_document_or_padding_does_not(settings):
    network, later, other = network_of(settings, awake=True), SOURCE.clone(), SOURCE.clone()
    later[0, 2, 0], other[1, 0, 0] = 11, 11
    before = first_loss(network, SOURCE)
    assert abs(first_loss(network, later) - before) > 1e-4
    for same in (other, torch.nn.functional.pad(SOURCE, (0, 2, 0, 1))):
        assert first_loss(network, same) == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize("settings", FORMS)
def test_stepping_with_the_cache_gives_the_parallel_pass(settings):
    network, tokens = (
        network_of(settings, awake=True),
        torch.tensor([[[START, 5, 6], [START, 7, 4]]]),
    )
    read = {name: value[:1] for name, value in network.read_runs(SOURCE).items()}
    memory, state = network.encode(read | {"source": SOURCE[0, :1], "joined": read["states"]})
    state = {name: value.repeat_interleave(2, 1) for name, value in state.items()}
    whole, steps = network.decode(memory, state, tokens, tokens)[0].features, []
    for token in tokens.split(1, -1):
        prediction, state = network.decode(memory, state, token, token)
        steps.append(prediction.features)
    torch.testing.assert_close(torch.stack(steps, 2).flatten(1, 2), whole, atol=1e-5, rtol=1e-4)


def test_the_first_step_leaves_the_document_weights_alone_and_the_second_moves_all(translator):
    start = read_weights(translator(steps=1, learning_rate=0))
    first = read_weights(folder := translator(steps=20, context_from=1))
    second = read_weights(translator(steps=6, start_from=folder, context_from=0))
    for name in start:
        of_document = name.startswith(("context.", "document.")) or ".sources.1." in name
        assert np.array_equal(start[name], first[name]) == of_document, name
        assert not np.array_equal(first[name], second[name]), name


@pytest.mark.parametrize("settings", [*FORMS, {"document": "none", "unit": "subword"}])
def test_the_exported_model_agrees_with_pytorch(translator, settings):
    folder = translator(steps=8, **settings)
    model, row = keygist.load(folder), stories(1, 99)[0]
    sentences = ["卖船", "那是男 那是女 那是男", "对"]
    briefs = model.read_run([Request(1, Document(s), Guidance()) for s in sentences], raw=True)
    keys = target_keys(
        text := row["target"][2], model.blueprint.tokenizer, model.blueprint.vocabulary
    )
    source = torch.from_numpy(model.arrays(briefs)["source"])[None]
    target = torch.zeros(1, 3, len(keys) + 1, dtype=torch.int64)
    target[0, 0] = torch.tensor([*briefs[0].writer.tokens.encode(keys), END])
    network = build_network(model.blueprint, read_weights(folder)).eval()
    expected = -network({"source": source, "target": target})["nll"].item()
    assert log_likelihoods(model, briefs[0], [text])[0, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("settings", [{}, {"form": "recurrent"}])
def test_it_learns_pronouns_from_context_and_numbers_and_case(translator, settings):
    rows = stories(10, 77)
    results = keygist.translate(rows, model=translator(**settings))
    assert [result.output for result in results] == [row["target"] for row in rows]


def test_a_document_gets_the_same_alone_and_in_a_batch_and_its_target_is_not_read(model):
    rows = [*stories(5, 3), {"sentences": []}, {"text": "卖船。那是女。"}, {"sentences": [3]}]
    batch = keygist.translate(rows, model=model)
    alone = [keygist.translate(row | {"target": 7}, model=model) for row in rows[:-1]]
    assert [result.output for result in batch[:-1]] == [result.output for result in alone]
    assert batch[5].output == [] and len(batch[6].output) == 2
    assert batch[7].error == "row 8: `sentences` must be a string, not int"


def test_every_sentence_gets_one_output_whatever_its_length(model):
    sentences = ["卖船", "", "♪ ♪", "买梨，" * 12, *["要茶"] * 150]
    result = keygist.translate({"sentences": sentences}, model=model)
    assert len(result.output) == len(sentences) and result.output[1:3] == ["", "♪ ♪"]
    assert result.output[3].count("pears") >= 3 and not result.condensed
    assert all("wants tea" in each for each in result.output[4:])


def test_spans_point_into_the_sentence_or_the_text(model):
    for row, source in [
        ({"sentences": ["卖船", "买4321梨"]}, "买4321梨"),
        ("卖船\n\n买4321梨",) * 2,
    ]:
        result = keygist.translate(row, model=model)
        [span] = result.spans
        assert result.output[span.sentence][span.start : span.end] == "4321"
        assert source[span.source_start : span.source_end] == "4321"


def test_a_required_phrase_goes_to_the_one_sentence_that_suits_it(model):
    row = {"sentences": ["卖船", "买梨", "那是女", "对吧"]}
    plain = keygist.translate(row, model=model).output
    assert keygist.translate(row, model=model, require=["pears"]).output == plain
    result = keygist.translate(row, model=model, require=["ripe pears"], avoid=["boats"])
    assert "ripe pears" in result.output[1].lower() and result.output[2:] == plain[2:]
    assert "boats" not in str(result) and not result.unmet
    assert keygist.translate({"sentences": ["…"]}, model=model, require=["tea"]).unmet == ["tea"]


def test_a_glossary_binds_just_the_sentences_that_have_its_terms(model, tmp_path):
    row = {"sentences": ["卖船", "买梨", "要船", "那是女"]}
    (tmp_path / "terms.csv").write_text(
        "Source;Target\r\n船;SeaCats\r\n青川大桥;Qingchuan Bridge\r\n", "gb18030"
    )
    for glossary in ({"船": "SeaCats"}, tmp_path / "terms.csv"):
        output = keygist.translate(row, model=model, glossary=glossary).output
        assert ["SeaCats" in each for each in output] == [True, False, True, False]
    assert keygist.translate(row, model=model, glossary=glossary, avoid="seacats").unmet == [
        "SeaCats"
    ]
    with pytest.raises(KeygistError, match="empty side"):
        keygist.translate(row, model=model, glossary={"船": " "})


def test_the_longest_term_wins_and_english_terms_are_whole_words():
    glossary = Glossary({"大桥": "bridge", "青川大桥": "Qingchuan Bridge", "art": "艺术"})
    assert glossary.required_by("青川大橋 party") == ["Qingchuan Bridge"]
    assert glossary.required_by("ART 和大桥") == ["艺术", "bridge"]


def test_limits_hold_for_each_sentence_and_alternatives_differ(model):
    row = {"sentences": ["卖船", "买梨，" * 12, "那是女"]}
    assert all(len(each) <= 9 for each in keygist.translate(row, model=model, chars=9).output)
    result = keygist.translate(row, model=model, count=3, require=["boats"])
    versions = [result.output, *result.alternatives]
    assert len(set(map(tuple, versions))) == 3 and all(
        "boats" in " ".join(v).lower() for v in versions
    )


@given(st.integers(0, 300), st.integers(1, 40))
def test_runs_cover_a_document_evenly(count, most):
    runs = cut_runs(count, most)
    assert [at for run in runs for at in run] == list(range(count))
    assert all(most >= len(run) >= len(runs[-1]) - 1 for run in runs)


@given(st.text("山水 ab，。", max_size=80))
def test_pieces_lose_nothing_and_fit_the_window(text):
    tokenizer = Tokenizer("character")
    pieces = [text[start:end] for start, end in cut_pieces(text, tokenizer, 8)]
    assert "".join(pieces) == text and all(len(tokenizer.keys(piece)) <= 8 for piece in pieces)


def test_only_unusual_case_is_marked():
    vocabulary = Vocabulary([], 0, {"tom": "Tom"})
    keys = target_keys("and Tom met Vale. So", Tokenizer("character"), vocabulary)
    assert keys == [FLIP, "and", "tom", "met", FLIP, "vale", ".", "so"]


def test_the_command_and_evaluate(translator, tmp_path):
    rows, folder = stories(2, 5), translator()
    path = write_rows(tmp_path / "rows.jsonl", rows)
    expected = "\n".join("\n".join(row["target"]) + "\n" for row in rows)
    assert cli("translate", path, "--model", folder).stdout == expected
    with (tmp_path / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["Sentences"], [json.dumps(rows[0]["sentences"])]])
    cli("translate", tmp_path / "rows.csv", "--model", folder, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["output"].splitlines() == rows[0]["target"]
    report = keygist.evaluate(folder, path)
    assert (
        report["bleu"] == 100 > report["baseline"]["bleu"] and "case:mixed" in report["signature"]
    )
    assert "keygist train hm-gdc" in cli("translate", stdin="卖船").stderr


def test_two_files_train_as_sentence_pairs_and_uneven_rows_are_named(tmp_path):
    rows = stories(8, 1)
    for side in ("sentences", "target"):
        (tmp_path / side).write_text("".join(f"{s}\n" for row in rows for s in row[side]), "utf-8")
    files, options = [tmp_path / "sentences", tmp_path / "target"], {"steps": 3, "quiet": True}
    folder = train("hm-gdc", files, files, tmp_path / "model", settings=SMALL, **options)
    assert keygist.evaluate(folder, files)["count"] == 32
    bad = write_rows(tmp_path / "bad.jsonl", [rows[0], rows[1] | {"target": ["One."]}])
    with pytest.raises(KeygistError, match="row 2: 4 `sentences` but 1 in `target`"):
        train("hm-gdc", bad, bad, tmp_path / "other", settings=SMALL, **options)
