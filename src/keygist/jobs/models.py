"""Loading models by name or folder."""

import os
from functools import lru_cache
from pathlib import Path

from keygist.errors import KeygistError
from keygist.runtime.folder import WEIGHTS, Blueprint, locate, reading
from keygist.runtime.model import Model
from keygist.runtime.onnx_engine import OnnxEngine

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


@lru_cache(maxsize=4)
def _open(folder: Path, stamps: tuple[int, ...]) -> Model:
    """`stamps` only keys the cache, so that a model trained again is loaded again."""
    blueprint = Blueprint.read(folder)
    return Model(blueprint, OnnxEngine(folder, blueprint.vocabulary.writable))
