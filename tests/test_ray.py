"""Ray Data, on a real Ray that stays on the loopback address."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pyarrow
import pytest
from conftest import CHINESE, cli, shop_rows, write_rows
from serving import wait_until

import keygist
from keygist.scale.ray_cluster import connected


@pytest.fixture(scope="module")
def ray(tmp_path_factory):
    environment = dict(os.environ)
    os.environ["HOME"] = str(tmp_path_factory.mktemp("home"))  # Ray keeps a token there
    with connected("local", 2):
        yield sys.modules["ray"]
    os.environ.clear()
    os.environ.update(environment)


def busy_worker():
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "_Work" in " ".join(process.cmdline()):
                return process
    return None


def test_a_local_ray_has_no_dashboard_and_no_outside_socket(ray):
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            assert "dashboard.py" not in " ".join(process.cmdline())
            for connection in process.net_connections():
                assert connection.laddr.ip.endswith(("127.0.0.1", "::1"))


def test_the_command_prints_the_same_though_a_worker_is_killed(ray, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "a.jsonl", [{"text": CHINESE, "day": "2026-05-01"}, *shop_rows(1500, 1)])
    (tmp_path / "b.jsonl").write_text('{oops\n{"id": "x", "text": "Tea.", "require": [["tea"]]}')
    arguments = ["keywords", "a.jsonl", "b.jsonl", "--json"]
    address = ray.get_runtime_context().gcs_address
    command = [sys.executable, "-m", "keygist", *arguments, f"--ray={address}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        wait_until(busy_worker).kill()
        printed, errors = process.communicate()
    assert process.returncode == 1 and "keygist: b.jsonl, row 1: not JSON" in errors
    assert printed == cli(*arguments).stdout


def test_the_stage_adds_typed_columns(ray, tmp_path):
    rows = [
        {"id": n, "text": row["text"], "output": "old"} for n, row in enumerate(shop_rows(9, 1))
    ]
    rows[3]["text"], rows[4]["text"] = None, CHINESE
    dataset = ray.data.from_arrow(pyarrow.Table.from_pylist(rows))
    staged = keygist.ray_stage(dataset, "headline", workers=1, count=2)
    found = sorted(staged.take_all(), key=lambda row: row["id"])
    assert "no `text`" in found.pop(3)["error"]
    for row, given in zip(found, rows[:3] + rows[4:], strict=True):
        kept = {"text": given["text"], "input_output": "old", "error": None}
        assert row == keygist.headline(given, count=2).to_dict() | kept
    with pytest.raises(keygist.KeygistError, match="not a model"):
        keygist.ray_stage(dataset, "headline", model="no")
