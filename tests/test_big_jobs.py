"""`--workers`, and resuming `-o`."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from conftest import CHINESE, ROOT, shop_rows, write_rows
from serving import wait_until

from keygist.cli import batch
from keygist.cli.main import main

ROWS = [*shop_rows(60, 1), {"text": CHINESE, "id": "zh"}, {"title": "no text"}, *shop_rows(1200, 2)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "a.jsonl", ROWS[:100])


def run(*arguments):
    return main(list(map(str, arguments)))


def read(name):
    with open(name, "rb") as file:
        return file.read()


def stopped(*arguments, after=70):
    """As by Ctrl-C, once so many results are in."""
    left = iter(range(after - 1))

    def advance(_):
        if next(left, None) is None:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("keygist.cli.progress.Bar.advance", advance)
        assert run(*arguments) == 130


def reused(capsys):
    said = capsys.readouterr().err.partition("resumed: ")[2]
    return int(said.split()[0].replace(",", "")) if said else 0


@contextmanager
def part_way(*arguments):
    """A real process, reading a pipe that stays open, with some of its output written."""
    command = [sys.executable, "-m", "keygist", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            # Reading starts once a megabyte has settled the encoding.
            process.stdin.write(b"".join(PIPED[:-1]))
            process.stdin.flush()
            wait_until(
                lambda: any(n.stat().st_size > 300_000 for n in os.scandir() if "partial" in n.name)
            )
            yield process
        finally:
            process.kill()


PIPED = [json.dumps(row | {"note": "x" * 900}).encode() + b"\n" for row in ROWS * 2]


@pytest.mark.parametrize("name", ["o.jsonl", "o.json", "o.csv", "o.txt", "o.parquet"])
def test_a_stopped_run_resumes_in_any_format(name, capsys, monkeypatch):
    assert run("keywords", "a.jsonl", "-o", name) == 1
    whole = read(name)
    with open(name, "w") as file:
        file.write("old")
    stopped("keywords", "a.jsonl", "-o", name)
    assert read(name) == b"old"
    worked, work = [], batch.job_results
    monkeypatch.setattr(
        batch,
        "job_results",
        lambda job, rows, options: work(job, (worked.append(r) or r for r in rows), options),
    )
    assert (
        run("keywords", "a.jsonl", "-o", name, "--threads=2") == 1
    )  # the bad row is not forgotten
    assert (read(name), reused(capsys), len(worked)) == (whole, 70, 30)
    assert sorted(os.listdir()) == ["a.jsonl", name]


def test_nothing_is_reused_from_other_rows_options_or_models(tmp_path, capsys):
    shutil.copytree(ROOT / "tests/fixtures/format-1", "mine")
    first = ("headline", "a.jsonl", "--model=mine", "--beam=1")

    def reused_by(*arguments, change=lambda: None):
        stopped(*first, "-o", "o.jsonl")
        change()
        capsys.readouterr()
        run(*arguments, "-o", "o.jsonl")
        count = reused(capsys)
        run(*arguments, "-o", "fresh.jsonl")
        assert read("o.jsonl") == read("fresh.jsonl")
        return count

    def retrain():  # keeping its size and its time
        shutil.copy2("mine/weights.safetensors", "copy")
        os.replace("copy", "mine/weights.safetensors")

    def rewrite(rows):
        return lambda: write_rows(tmp_path / "a.jsonl", rows)

    assert reused_by(*first, change=lambda: run(*first, "--model=no", "-o", "o.jsonl")) == 70
    assert reused_by(*first, "--words=2") == 0
    assert reused_by("summarize", *first[1:]) == 0
    assert reused_by(*first, change=retrain) == 0
    assert reused_by(*first, change=rewrite([*ROWS[:20], *ROWS[21:100]])) == 20
    assert reused_by(*first, change=rewrite(ROWS[:10])) == 10


def test_a_damaged_journal_is_named(tmp_path, capsys):
    (tmp_path / ".o.txt.progress").write_text("not a journal" * 99)
    assert run("keywords", "a.jsonl", "-o", "o.txt") == 1
    assert ".o.txt.progress: " in capsys.readouterr().err


@pytest.mark.parametrize("victim", ["command", "worker"])
def test_a_kill_loses_and_doubles_nothing(victim, tmp_path, capsys):
    with part_way("summarize", "--workers=2", "-o", "o.jsonl") as process:
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        assert len(workers) == 2
        if victim == "worker":
            workers[0].kill()
            errors = process.communicate(PIPED[-1])[1].decode()
            assert errors.endswith("a worker was killed; if memory ran out, use fewer\n")
        else:
            assert run("summarize", "a.jsonl", "-o", "o.jsonl") == 1
            assert "another run is writing it" in capsys.readouterr().err
            process.send_signal(signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, children)))
    assert not os.path.exists("o.jsonl")
    (tmp_path / "piped").write_bytes(b"".join(PIPED))
    for name in ("fresh.jsonl", "o.jsonl"):
        with open("piped") as piped, pytest.MonkeyPatch.context() as patch:
            patch.setattr("sys.stdin", piped)
            run("summarize", "-o", name)
    assert read("o.jsonl") == read("fresh.jsonl") and reused(capsys) > 0
    assert [name for name in os.listdir() if name.startswith(".")] == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_workers_print_what_one_process_does(capsys):
    printed = []
    for workers in (1, 2):
        assert run("headline", "a.jsonl", "missing.txt", "--json", "--workers", workers) == 1
        printed.append(capsys.readouterr())
    assert printed[0] == printed[1] and len(printed[0].out.splitlines()) == 101
    assert run("headline", "a.jsonl", "--model=no", "--workers=2") == 1
    assert capsys.readouterr().err.startswith("keygist: no is not a model")
