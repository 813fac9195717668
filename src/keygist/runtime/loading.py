"""Loading models by name or folder."""

import os
from functools import cache, lru_cache
from pathlib import Path

from keygist.config import SCORERS
from keygist.errors import KeygistError
from keygist.runtime.folder import WEIGHTS, Blueprint, locate, reading
from keygist.runtime.model import Model
from keygist.runtime.onnx_engine import OnnxEngine
from keygist.runtime.scoring_model import ScoringModel
from keygist.text.script import Language

ModelLike = Model | str | os.PathLike[str]


def load(model: ModelLike) -> Model:
    """A bundled model by its name, or a folder that `keygist train` wrote."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise KeygistError(f"a model is a name, a folder or what `load` returns, not {model!r}")
    folder = locate(model).resolve()
    with reading(folder / WEIGHTS):
        stamps = tuple(path.stat().st_mtime_ns for path in sorted(folder.iterdir()))
    return _open(folder, stamps)


@cache
def bundled(job: str, language: Language) -> Model:
    """A job's default model. Unlike a user's folder, it cannot change between calls."""
    return load(f"{'summary' if job == 'summarize' else job}-{language}")


def load_for(job: str, model: ModelLike) -> Model:
    loaded = load(model)
    if job not in loaded.jobs:
        architecture = loaded.blueprint.config.architecture
        raise KeygistError(f"a `{architecture}` model is for `{loaded.jobs[0]}`, not `{job}`")
    return loaded


@lru_cache(maxsize=8)
def _open(folder: Path, stamps: tuple[int, ...]) -> Model:
    """`stamps` only keys the cache, so that a model trained again is loaded again."""
    blueprint = Blueprint.read(folder)
    if blueprint.config.architecture in (*SCORERS, "dca"):
        return ScoringModel(blueprint, folder)
    # The search is slow to import.
    from keygist.runtime.translating_model import TranslatingModel
    from keygist.runtime.writing_model import WritingModel

    if blueprint.config.architecture == "hm-gdc":
        return TranslatingModel(blueprint, folder)
    return WritingModel(blueprint, OnnxEngine(folder, blueprint))
