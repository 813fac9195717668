"""`--cache`: a corpus is tokenised once for all the runs that would tokenise it alike."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from keygist import __version__
from keygist.config import SCORERS, ModelConfig, job_of
from keygist.runtime.folder import Blueprint
from keygist.training.preparing.common import Files
from keygist.training.workspace import fingerprint


def cache_entry(cache: Path, data: str, files: Files, config: ModelConfig) -> Path:
    """Named by all that `prepare` depends on. `data` is a fingerprint of the files as read."""
    counted = config if config.architecture in (*SCORERS, "dca") else None  # counts become weights
    reading = job_of(config.architecture), config.network.baseline
    settings = config.text, config.training.skip_bad_rows, counted, reading
    shares = [file.share for file in files]
    return cache / fingerprint([], __version__, data, shares, settings)[:24]


def prepare_once(
    entry: Path, work: Path, config: ModelConfig, prepare: Callable[[Path], None]
) -> None:
    """Fills `work` as `prepare` would, from `entry`, which is made if it is missing."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock")):
        if not entry.exists():
            with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
                (whole := Path(scratch, "entry")).mkdir()
                prepare(whole)
                whole.rename(entry)
    shutil.copytree(entry, work, dirs_exist_ok=True)
    Blueprint.read(work)._replace(config=config).write(work)
