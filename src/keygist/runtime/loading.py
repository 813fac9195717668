"""Loading models by name or folder."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from keygist.config import SCORERS
from keygist.errors import KeygistError
from keygist.runtime.folder import CONFIG, WEIGHTS, Blueprint, locate, read_json, reading
from keygist.runtime.model import Model
from keygist.runtime.onnx_engine import OnnxEngine
from keygist.runtime.scoring_model import ScoringModel
from keygist.text.script import Language

ModelLike = Model | str | os.PathLike[str]

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def load(model: ModelLike, *, precision: str = "int8") -> Model:
    """A bundled model by its name, a folder that `keygist train` wrote, or a pretrained model.

    That is a Hugging Face name or folder, and it alone has a `precision`: int8 or float32.
    """
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise KeygistError(f"a model is a name, a folder or what `load` returns, not {model!r}")
    if precision not in ("int8", "float32"):
        raise KeygistError(f"`precision` is int8 or float32, not {precision!r}")
    if _is_hub_name(model):
        return _open_pretrained(os.fspath(model), (), precision)
    folder = locate(model).resolve()
    with reading(folder / WEIGHTS):
        stamps = tuple(path.stat().st_mtime_ns for path in sorted(folder.iterdir()))
    if "model_type" in read_json(folder / CONFIG, dict):
        return _open_pretrained(folder, stamps, precision)
    return _open(folder, stamps)


def _is_hub_name(model: str | os.PathLike[str]) -> bool:
    """`runs/mine` is a mistyped path, and nobody else's business, where there is a `runs`."""
    return (
        isinstance(model, str)
        and _HUB_NAME.fullmatch(model) is not None
        and not os.path.exists(model.partition("/")[0])
    )


@cache
def bundled(job: str, language: Language) -> Model:
    """A job's default model. Unlike a user's folder, it cannot change between calls."""
    return load(f"{'summary' if job == 'summarize' else job}-{language}")


def load_for(job: str, model: ModelLike) -> Model:
    loaded = load(model)
    if job not in loaded.jobs:
        raise KeygistError(
            f"a `{loaded.architecture}` model is for `{loaded.jobs[0]}`, not `{job}`"
        )
    return loaded


@lru_cache(maxsize=2)
def _open_pretrained(model: str | Path, stamps: tuple[int, ...], precision: Any) -> Model:
    try:
        from keygist.pretrained.cache import converted
        from keygist.pretrained.model import PretrainedModel

        return PretrainedModel(converted(model, str(stamps), precision))
    except ModuleNotFoundError as error:
        raise KeygistError(
            f"{model} is not one of keygist's own models, and a Hugging Face model needs "
            f"`{error.name}`: pip install 'keygist[pretrained]'"
        ) from error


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
