"""`-o`, and the progress bar."""

import csv
import datetime
import gzip
import json
import os
import pty

import openpyxl
import pytest
from conftest import CHINESE, ENGLISH, write_rows
from pyarrow import parquet

import keygist
from keygist.cli import progress
from keygist.cli.main import main
from keygist.io import spreadsheets

FORMULA = '=HYPERLINK("http://example.invalid") opens the page.'


def run(*arguments):
    return main(list(map(str, arguments)))


def table(path):
    if path.suffix == ".xlsx":
        return [list(row) for sheet in openpyxl.load_workbook(path) for row in sheet.values]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_columns_are_kept_and_text_stays_text(tmp_path, name):
    rows = [
        {"Code": "007", "Text": FORMULA, "output": "-5"},
        {"Code": "@x", "Text": CHINESE, "=late": ["a"]},
        {"Code": "3"},
    ]
    assert run("summarize", write_rows(tmp_path / "a.jsonl", rows), "-o", tmp_path / name) == 1
    mark = "'" if name == "out.csv" else ""
    header, first, second, third = table(tmp_path / name)
    assert header == ["id", "Code", "Text", "input_output", mark + "=late", "output", "error"]
    assert first[1:4] + first[5:6] == ["007", mark + FORMULA, "-5", mark + FORMULA]
    assert [second[i] for i in (1, 4, 5)] == [mark + "@x", '["a"]', str(keygist.summarize(CHINESE))]
    assert "row 3: no `text`" in third[-1]
    if not mark:
        cells = (cell for row in openpyxl.load_workbook(tmp_path / name).active for cell in row)
        assert {cell.data_type for cell in cells if isinstance(cell.value, str)} == {"s"}


def test_xlsx_loses_nothing_to_its_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "_SHEET_ROWS", 3)
    notes = ["x" * 40_000, "bell\x07 and _x0041_", "plain"]
    rows = write_rows(tmp_path / "a.jsonl", [{"text": "Tea.", "note": note} for note in notes])
    assert run("keywords", rows, "-o", tmp_path / "a.xlsx") == 0
    back = list(keygist.read(tmp_path / "a.xlsx"))
    assert [row["note"] + (row["note (part 2)"] or "") for row in back] == notes
    assert [row["output"] for row in back] == ["Tea"] * 3


def test_json_outputs_keep_the_columns_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Day", "Body"], [datetime.datetime(2026, 5, 1), ENGLISH]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    expected = {
        "Day": "2026-05-01T00:00:00",
        "Body": ENGLISH,
        **keygist.keywords(ENGLISH).to_dict(),
    }
    for name in ("a.jsonl.gz", "a.json", "b.xlsx"):
        assert run("keywords", tmp_path / "a.xlsx", "--text-field=body", "-o", tmp_path / name) == 0
    assert json.loads(gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes())) == expected
    assert json.loads((tmp_path / "a.json").read_text("utf-8")) == [expected]
    assert table(tmp_path / "b.xlsx")[1][1] == datetime.datetime(2026, 5, 1)


def test_a_file_in_an_input_folder_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("text\nTea.\n")
    assert run("summarize", tmp_path, "-o", tmp_path / "a.csv") == 1
    assert "also an input" in capsys.readouterr().err
    assert (tmp_path / "a.csv").read_text() == "text\nTea.\n"


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")
    arguments = (
        "keywords",
        write_rows(tmp_path / "a.jsonl", [{"text": "Tea."}]),
        "-o",
        tmp_path / "b.txt",
    )
    run(*arguments)
    assert capsys.readouterr().err == ""
    screen, terminal = pty.openpty()
    with open(terminal, "w") as stream, monkeypatch.context() as patch:
        patch.setattr("sys.stderr", stream)
        run(*arguments)
        shown = os.read(screen, 9999).decode()
    os.close(screen)
    assert "1 documents" in shown and "100%" in shown


def test_a_summary_of_several_keeps_its_origins_in_a_table(tmp_path):
    rows = write_rows(tmp_path / "a.jsonl", [{"text": "Tea is hot."}, {"text": "Ice was sold."}])
    assert run("summarize", rows, "--together", "-o", tmp_path / "a.csv") == 0
    assert table(tmp_path / "a.csv")[1] == ["[1, 2]", "Tea is hot. [1]\nIce was sold. [2]"]


def test_parquet_holds_typed_results_and_any_column(tmp_path, monkeypatch):
    monkeypatch.setattr("keygist.io.arrow._GROUP_ROWS", 2)
    rows = [
        {"text": "Tea.", "n": 1, "mixed": 2**60 + 1, "empty": {}, "deep": {"a": 1}, "cost": 1},
        {"text": "Ice.", "n": None, "odd": "\ud800"},
        {"id": "c", "n": 3, "mixed": 0.5, "deep": {"b": ["x"]}, "late": True, "cost": 1.5},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert run("keywords", tmp_path / "a.jsonl", "-o", tmp_path / "a.parquet") == 1
    found = parquet.read_table(tmp_path / "a.parquet").to_pydict()
    assert found["output"][0] == keygist.keywords("Tea.").to_dict()["output"]
    assert found["output"][2] is None and "no `text`" in found["error"][2]
    assert (found["id"], found["n"]) == (["1", "2", "c"], [1, None, 3])
    assert (found["mixed"], found["cost"]) == ([str(2**60 + 1), None, "0.5"], [1, None, 1.5])
    assert found["deep"] == [{"a": 1, "b": None}, None, {"a": None, "b": ["x"]}]
    assert (found["empty"][0], found["odd"][1], found["late"][2]) == ("{}", "\\ud800", True)
