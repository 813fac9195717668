"""The command, in a real process."""

import json
import os
import subprocess
import sys

import pytest
from conftest import CHINESE, ENGLISH, cli, shop_rows, write_rows

import keygist


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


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
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'accelerate']))\n"
        "import keygist, keygist.cli.main as cli\n"
        "assert keygist.score([keygist.headline('The ferry left.')], ['ferry'])['rouge1']\n"
        "assert keygist.summarize('桥修好了。').output and keygist.keywords('The ferry.').output\n"
        "sys.exit(cli.main('train guided --train a --dev b --out c'.split()))"
    )
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code], capture_output=True, text=True
    )
    [line] = done.stderr.splitlines()
    assert "pip install" in line and "[train]" in line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_one_short_sentence_is_its_own_summary_in_any_locale(tmp_path, encoding):
    (tmp_path / "a.txt").write_text("桥修好了。", encoding)
    env = os.environ | {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = cli("summarize", tmp_path / "a.txt", env=env)
    assert (done.returncode, done.stdout, done.stderr) == (0, "桥修好了。\n", "")


def test_together_names_each_sentences_file(tmp_path):
    (tmp_path / "a.txt").write_text("The ferry left. The ferry left.")
    (tmp_path / "b.txt").write_text("The ferry left. Tolls stay flat.")
    done = cli(
        "summarize", "a.txt", "b.txt", "--together", "--sentences=5", "--avoid=left", cwd=tmp_path
    )
    assert (done.stdout, done.stderr) == ("Tolls stay flat. [b.txt]\n", "")


def test_keywords_take_terms_and_stop_phrases_from_files(tmp_path):
    (tmp_path / "terms.txt").write_bytes("\r\nThe Who\r\n".encode("utf-16"))
    table = "id,text\nx,The Who played the old pier.\n"
    options = (
        "--format=csv",
        "--term-file=terms.txt",
        "--stop=played",
        "--stop=pier",
        "--json",
        "--top=1",
    )
    [line] = lines_of(cli("keywords", *options, stdin=table, cwd=tmp_path))
    assert (line["id"], line["output"][0]["text"]) == ("x", "The Who")
    assert list(line["output"][0]) == ["text", "score", "start", "end"]


def test_evaluate_scores_a_ranker_and_its_baseline_from_one_pass_over_a_pipe():
    row = json.dumps({"text": "Kiln.", "keywords": ["kiln"]})
    [report] = lines_of(cli("evaluate", "keywords-en", "-", "--top=1", "--json", stdin=row))
    assert report["f1"] == report["baseline"]["f1"] == 100
