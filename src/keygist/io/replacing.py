"""Replacing a file only once the new one is whole."""

import glob
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from keygist.errors import KeygistError


def replaceable(path: Path, inputs: Sequence[str]) -> Path | None:
    """The file that `path` leads to; None for a pipe or a device, which is written directly."""
    if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):
        raise KeygistError(f"{path} is also an input: choose another -o")
    if not path.parent.is_dir():
        raise KeygistError(f"{path}: there is no folder {path.parent}")
    return None if path.exists() and not path.is_file() else path.resolve()


@contextmanager
def replacing_file(path: Path, inputs: Sequence[str]) -> Iterator[Path]:
    """Where to write."""
    if (target := replaceable(path, inputs)) is None:
        yield path
        return
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        unfinished.touch()
        if target.exists():
            shutil.copymode(target, unfinished)
        yield unfinished
        with unfinished.open("r+b") as file:  # or a power cut could leave the new name empty
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def remove_unfinished(target: Path) -> None:
    """What killed runs left. For a caller that knows no other run to be writing `target`."""
    for path in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        if path.name.removeprefix(f".{target.name}.").removesuffix(".partial").isdecimal():
            path.unlink()
