import os
import shlex
import subprocess
import sys
import zipfile

from conftest import ENGLISH, ROOT, cli

import keygist


def test_the_wheel_runs_from_another_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/keygist/py.typed").exists()
    code = "import keygist; print(keygist.__file__); print(keygist.headline(input()))"
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "PYTHONUTF8": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input=ENGLISH, encoding="utf-8", env=env, cwd=tmp_path
    )
    assert printed.splitlines() == [
        str(tmp_path / "site/keygist/__init__.py"),
        str(keygist.headline(ENGLISH)),
    ]


def test_the_readmes_show_real_output():
    for name in ("README.md", "README.zh.md"):
        block = (ROOT / name).read_text("utf-8").split("```console\n")[1].split("```")[0]
        examples = block.split("$ keygist ")[1:]
        assert examples
        for example in examples:
            command, expected = example.split("\n", 1)
            assert cli(*shlex.split(command), cwd=ROOT).stdout == expected
