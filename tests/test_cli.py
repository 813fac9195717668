"""The command, in a real process, on files as people save them."""

import codecs
import gzip
import json
import os
import subprocess
import sys

import pytest
from conftest import CHINESE, ENGLISH, cli, shop_rows, write_rows

import keygist
from keygist import KeygistError
from keygist.io import files as file_module
from keygist.io.rows import read_rows

TRADITIONAL = "颱風過後，高雄市政府今天宣布，受損的橋樑已經全部修復，明天恢復通車。"


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, name) for name in ("utf-8", "utf-8-sig", "gb18030", "utf-16")),
        (TRADITIONAL, "big5"),
        ("The café’s owner said “yes” to the naïve plan, and the town agreed.", "cp1252"),
        ("桥修好了。", "utf-8"),
        ("It’s ½ ©®™ \x1b[0m ☃☃☃", "utf-8"),
    ],
)
def test_encodings_give_the_same_text(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert [row.fields for row in read_rows(tmp_path / "a.txt")] == [{"text": text}]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le", "utf-16-be"])
def test_rows_past_the_sample_that_settles_the_encoding(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(file_module, "_SAMPLE_BYTES", 501)
    line = json.dumps({" Text": CHINESE}, ensure_ascii=False) + "\r\n\r\n"
    mark = {"utf-16-le": codecs.BOM_LE, "utf-16-be": codecs.BOM_BE}.get(encoding, b"")
    (tmp_path / "A.JSONL.gz").write_bytes(gzip.compress(mark + (line * 9).encode(encoding)))
    assert [row.fields["text"] for row in read_rows(tmp_path / "A.JSONL.gz")] == [CHINESE] * 9


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"\x89PNG\0\0\0\r", "not a text file"),
        ("a.jsonl.xz", b"not compressed at all", "a.jsonl.xz"),
        ("a.csv", b"text\nhello\n", r"\.csv files are not read"),
        ("a.txt", b"x" * 101, "limit of 100"),
        ("a.jsonl", b"x" * 101, "limit of 100"),
    ],
)
def test_unreadable_files_are_explained(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(file_module, "MAX_DOCUMENT_CHARS", 100)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(KeygistError, match=message):
        list(read_rows(tmp_path / name))


def test_a_text_file_under_a_locale_that_is_not_utf8(tmp_path):
    (tmp_path / "a.txt").write_text(CHINESE, "utf-8-sig")
    env = os.environ | {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = cli("headline", tmp_path / "a.txt", "--require", "通行费", env=env)
    expected = keygist.headline(CHINESE, require="通行费")
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{expected}\n", "")


def test_a_run_leaves_no_telemetry_behind(tmp_path):
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ORT_", "XDG_", "CI"))
    }
    assert cli("headline", stdin=ENGLISH, env=env | {"HOME": str(tmp_path)}).returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_standard_input_holds_a_text_or_rows():
    assert (
        cli("headline", "--words", 6, stdin=ENGLISH).stdout
        == f"{keygist.headline(ENGLISH, words=6)}\n"
    )
    rows = [{"text": ENGLISH, "require": ["Bergen"]}, {"id": "b", "sections": [{"text": CHINESE}]}]
    done = cli("headline", "--json", "--count=2", stdin="\n".join(map(json.dumps, rows)))
    assert lines_of(done) == [result.to_dict() for result in keygist.headline(rows, count=2)]
    assert (
        list(lines_of(done)[0])
        == "id output alternatives spans unmet condensed cut fallback".split()
    )


def test_bad_rows_and_files_do_not_stop_the_others(tmp_path):
    good = json.dumps({"text": ENGLISH})
    bad = ["{oops", '{"title": "x"}', '{"text": 3}', '{"text": "a", "require": [""]}', "[" * 9999]
    (tmp_path / "a.jsonl").write_text("\n".join([good, *bad, good]))
    done = cli("headline", "missing.txt", "-o", "out.jsonl", "a.jsonl", cwd=tmp_path)
    results = [
        json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    ]
    assert [result["id"] for result in results] == ["missing.txt", *range(1, 8)]
    assert ["output" in result for result in results] == [False, True, *[False] * 5, True]
    assert results[3]["error"] == "a.jsonl, row 3: no `text` field (fields found: title)"
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["headline", "a.txt", "-o", "a.txt"], "also an input"),
        (["headline", "a.txt", "-o", "old.txt", "--model", "nope"], "headline-en, headline-zh"),
        (["headline", "a.txt", "--require", "x", "--avoid", "x"], "conflicts"),
        (["evaluate", "headline-en", "a.txt"], "a.txt: no `summary` field"),
        (["score", "--pred", "a.txt", "--ref", "old.txt"], "a.txt has 1 texts but old.txt has 2"),
    ],
)
def test_faults_get_one_line_and_lose_nothing(tmp_path, arguments, message):
    files = {"a.txt": "The ferry left.", "old.txt": "one\ntwo\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = cli(*arguments, cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and message in line
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_score_reads_lines_or_rows(tmp_path):
    (tmp_path / "pred.txt").write_bytes("tea time\r\n\r\n小猫吃鱼\r\n".encode("utf-8-sig"))
    outputs = [
        {"id": 2, "error": "x"},
        {"id": 1, "output": "tea time"},
        {"id": 3, "output": "小猫吃鱼"},
    ]
    write_rows(tmp_path / "pred.jsonl", outputs)
    references = [{"summaries": ["no", "tea times"]}, {"summary": "tea"}, {"summary": "小狗吃鱼"}]
    write_rows(tmp_path / "ref.jsonl", [{"id": n, **row} for n, row in enumerate(references, 1)])
    for name in ("pred.txt", "pred.jsonl"):
        [report] = lines_of(
            cli("score", "--pred", name, "--ref", "ref.jsonl", "--json", cwd=tmp_path)
        )
        assert report["rouge1"] == pytest.approx(175 / 3, abs=1e-3)
        assert "refs:1-2" in report["signature"]


def test_evaluate_sets_a_model_beside_the_baseline(trained, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", shop_rows(10, 9))
    [report] = lines_of(cli("evaluate", trained("guided"), rows, "--json"))
    assert report["rouge1"] > 90 > report["baseline"]["rouge1"] > 20
    assert "first 10 words" in cli("evaluate", trained("guided"), rows).stdout


def test_running_needs_no_training_library_and_training_names_its_extra():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'accelerate', 'rich']))\n"
        "import keygist, keygist.cli.main as cli\n"
        "assert keygist.score([keygist.headline('The ferry left.')], ['ferry'])['rouge1']\n"
        "sys.exit(cli.main('train guided --train a --dev b --out c'.split()))"
    )
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code], capture_output=True, text=True
    )
    [line] = done.stderr.splitlines()
    assert "pip install" in line and "[train]" in line
