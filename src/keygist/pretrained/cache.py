"""Converted models, kept in the user's cache folder."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from keygist.errors import KeygistError
from keygist.pretrained.manifest import LAYOUT, MANIFEST, Manifest, Precision
from keygist.runtime.folder import read_json, replacing

_STAGES = 3


def converted(model: str | Path, stamp: str, precision: Precision) -> Path:
    """The folder for a Hub name or a checkpoint. Once it exists, no network is needed."""
    root = Path(os.environ.get("KEYGIST_CACHE") or user_cache_path("keygist")) / "pretrained"
    label = re.sub(r"[^\w.-]", "_", Path(model).name)[:60]
    key = sha256(os.fsencode(model)).hexdigest()[:12]
    folder = root / f"{label}-{key}-{precision}-{LAYOUT}"
    if not _is_current(folder, stamp):
        try:
            _convert(model, stamp, precision, folder)
        except OSError as error:
            raise KeygistError(
                f"cannot write the converted model ({error}): set KEYGIST_CACHE to another folder"
            ) from error
    return folder


def _is_current(folder: Path, stamp: str) -> bool:
    try:
        return read_json(folder / MANIFEST, Manifest).stamp == stamp
    except KeygistError:
        return False


def _convert(model: str | Path, stamp: str, precision: Precision, folder: Path) -> None:
    from filelock import FileLock

    from keygist.pretrained.conversion.fetching import fetch

    checkpoint, scratch = fetch(model), Path(f"{folder}.partial")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if _is_current(folder, stamp):  # another process was first
            return
        scratch.mkdir(exist_ok=True)
        try:
            with _progress(str(model)) as announce, replacing(folder, scratch) as new:
                from keygist.pretrained.conversion.checkpoint import convert

                convert(checkpoint, new, str(model), stamp, precision, announce)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _progress(name: str) -> Iterator[Callable[[str], None]]:
    """A bar on a terminal. Elsewhere one line at the end, so that an error stands alone."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Converting, once", total=_STAGES + 1)
        yield lambda stage: bar.update(task, advance=1, description=f"Converting, once: {stage}")
    print(f"keygist: converted {name}; later runs start from the cache", file=sys.stderr)
