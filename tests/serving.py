"""A real `keygist serve`, on a free port of the loopback address."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx


@contextmanager
def serving(*arguments, key=""):
    command = [sys.executable, "-m", "keygist", "serve", "--port=0", *map(str, arguments)]
    env = os.environ | {"KEYGIST_API_KEY": key}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, env=env, **output) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("keygist: serving on http://127.0.0.1:"), line
            url = line.split()[-1]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield SimpleNamespace(url=url, process=process, get=client.get, post=client.post)
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found
