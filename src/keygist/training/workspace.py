"""The folder `OUT.training`, which holds an unfinished run, and the guards round `OUT`."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from keygist.config import FORMAT_VERSION, ModelConfig
from keygist.errors import KeygistError
from keygist.runtime import folder as model_folder
from keygist.training.checkpoint import write_atomically
from keygist.training.loop import CHECKPOINT, CURVES

_PLAN, _MARKER = "plan.json", ".keygist"
_MODEL_FILES = {
    *(model_folder.CONFIG, model_folder.VOCABULARY, model_folder.SUBWORDS, model_folder.WEIGHTS),
    *(model_folder.ENCODER, model_folder.STEP, model_folder.VALUE, model_folder.CONTEXT),
    *(model_folder.CARD, CURVES),
}


class Plan(msgspec.Struct):
    """Written last in preparing a run: once it exists, the rest of the folder is whole."""

    fingerprint: str  # of the data and the budget
    steps: int
    format_version: int = FORMAT_VERSION


def check_output(out: Path, overwrite: bool) -> None:
    if not out.exists():
        return
    names = {path.name for path in out.iterdir()} if out.is_dir() else {out.name}
    if not out.is_dir() or names - _MODEL_FILES or (names and model_folder.WEIGHTS not in names):
        raise KeygistError(f"{out} holds files that are not a model's: choose another --out")
    if names and not overwrite:
        raise KeygistError(f"{out} already holds a model: choose another --out, or add --overwrite")


def fingerprint(files: Iterable[Path], *budget: object) -> str:
    digest = hashlib.sha256(msgspec.json.encode(budget))
    for path in files:
        with model_folder.reading(path), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def folder_for(out: Path) -> Path:
    return out.with_name(out.name + ".training")


@contextmanager
def open_workspace(out: Path) -> Iterator[Path]:
    """Locks the folder. It is removed when the run ends, unless it has something to resume."""
    folder = folder_for(out)
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise KeygistError(f"{folder} is needed for checkpoints, and holds other files")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    lock = FileLock(folder.with_name(f".{folder.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise KeygistError(f"another `keygist train` is writing {out}") from None
    finished = False
    try:
        yield folder
        finished = True
    finally:
        if finished or not (folder / _PLAN).exists():
            shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def resumable_plan(folder: Path, wanted: str, config: ModelConfig, overwrite: bool) -> Plan | None:
    """The plan of this same run, if it was begun; otherwise the folder is emptied."""
    if (folder / _PLAN).exists():
        plan = read_plan(folder)
        model_folder.check_version(plan.format_version, folder)
        saved = model_folder.Blueprint.read(folder).config
        if plan.fingerprint == wanted and config in (saved, saved.condensing(None)):
            return plan
        if (folder / CHECKPOINT).exists() and not overwrite:
            raise KeygistError(
                f"{folder} holds an unfinished run with other data or settings: repeat its "
                "command to resume it, or add --overwrite to start afresh"
            )
        (folder / _PLAN).unlink()
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != _MARKER:
            path.unlink()
    return None


def read_plan(folder: Path) -> Plan:
    return model_folder.read_json(folder / _PLAN, Plan)


def write_plan(folder: Path, plan: Plan) -> None:
    write_atomically(folder / _PLAN, msgspec.json.encode(plan))
