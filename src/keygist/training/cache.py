"""`--cache`: a corpus is tokenised once for all the runs that would tokenise it alike."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from keygist import __version__
from keygist.config import SCORERS, ModelConfig
from keygist.runtime.folder import Blueprint
from keygist.training.prepare import Files
from keygist.training.workspace import fingerprint


def cache_key(data: str, files: Files, config: ModelConfig) -> str:
    """Covers all that `prepare` depends on. `data` is a fingerprint of the files as read."""
    counted = config if config.architecture in SCORERS else None  # its counts become weights
    settings = config.text, config.training.skip_bad_rows, counted
    return fingerprint([], __version__, data, [file.share for file in files], settings)[:24]


def prepare_once(
    entry: Path, work: Path, config: ModelConfig, write: Callable[[Path], None]
) -> None:
    """Fills `work` from `entry`, which `write` makes if it is missing."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock")):
        if not entry.exists():
            with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
                (whole := Path(scratch, "entry")).mkdir()
                write(whole)
                whole.rename(entry)
    shutil.copytree(entry, work, dirs_exist_ok=True)
    Blueprint.read(work)._replace(config=config).write(work)
