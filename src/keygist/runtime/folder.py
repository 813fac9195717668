"""The model folder: config, vocabulary, weights and graphs. Nothing in it is a pickle."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import safetensors.numpy

from keygist.config import FORMAT_VERSION, ModelConfig
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary

CONFIG, VOCABULARY, SUBWORDS = "config.json", "vocabulary.json", "subwords.model"
WEIGHTS, CARD = "weights.safetensors", "README.md"
ENCODER, STEP, VALUE, CONTEXT = "encoder.onnx", "step.onnx", "value.onnx", "context.onnx"
BUNDLED = Path(__file__).parent.parent / "bundled"

_SCALE, _COUNTS = ".scale", ".counts"


class _Version(msgspec.Struct):
    format_version: int


class Blueprint(NamedTuple):
    """All of a model but its weights."""

    config: ModelConfig
    vocabulary: Vocabulary
    tokenizer: Tokenizer

    @classmethod
    def read(cls, folder: Path) -> Blueprint:
        check_version(read_json(folder / CONFIG, _Version).format_version, folder)
        config = read_json(folder / CONFIG, ModelConfig)
        subwords = None
        if config.text.unit == "subword":
            with reading(folder / SUBWORDS):
                subwords = (folder / SUBWORDS).read_bytes()
        vocabulary = read_json(folder / VOCABULARY, Vocabulary)
        return cls(
            config, vocabulary, Tokenizer(config.text.unit, subwords, config.text.signed_numbers)
        )

    def write(self, folder: Path) -> None:
        (folder / CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(self.config)) + b"\n")
        (folder / VOCABULARY).write_bytes(msgspec.json.encode(self.vocabulary))
        if self.tokenizer.subwords is not None:
            (folder / SUBWORDS).write_bytes(self.tokenizer.subwords)


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a bundled model's name, or of a path."""
    bundled = sorted(path.parent.name for path in BUNDLED.glob(f"*/{CONFIG}"))
    if model in bundled:
        return BUNDLED / model
    if not (Path(model) / CONFIG).is_file():
        raise KeygistError(
            f"{os.fspath(model)} is not a model: give a folder that `keygist train` wrote, "
            f"a Hugging Face name such as google-t5/t5-small, or one of {', '.join(bundled)}"
        )
    return Path(model)


def check_version(version: int, folder: Path) -> None:
    if version > FORMAT_VERSION:
        raise KeygistError(
            f"{folder} has format version {version}, and this keygist reads up to "
            f"{FORMAT_VERSION}: upgrade keygist"
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file when it is missing or damaged; each library raises its own type for that."""
    try:
        yield
    except Exception as error:
        raise KeygistError(f"cannot load {path}: {error}") from error


def read_json[T](path: Path, kind: type[T]) -> T:
    with reading(path):
        return msgspec.json.decode(path.read_bytes(), type=kind)


def read_weights(folder: Path) -> Arrays:
    """The weights as PyTorch had them; int8 matrices and 16-bit counts come back as floats."""
    with reading(folder / WEIGHTS):
        stored: dict[str, Any] = safetensors.numpy.load_file(folder / WEIGHTS)
    for name in [name for name in stored if name.endswith((_SCALE, _COUNTS))]:
        if name.endswith(_SCALE):
            stored[name.removesuffix(_SCALE)] = stored[name.removesuffix(_SCALE)] * stored.pop(name)
        else:
            stored[name] = stored[name].astype(np.float32, copy=False)
    return stored


def write_weights(folder: Path, weights: Arrays, int8: bool) -> None:
    stored = dict(weights)
    for name, array in weights.items():
        if int8 and name.endswith(_COUNTS):  # these must stay exact
            stored[name] = array.astype(np.uint16) if array.max() < 1 << 16 else array
        elif int8 and array.ndim == 2:
            scale = np.abs(array).max(axis=1, keepdims=True).clip(min=1e-12) / 127  # one a row
            stored[name], stored[name + _SCALE] = np.rint(array / scale).astype(np.int8), scale
    (folder / WEIGHTS).write_bytes(safetensors.numpy.save(stored))


@contextmanager
def replacing(folder: Path, scratch: Path) -> Iterator[Path]:
    """Yields an empty folder that takes `folder`'s place once it is whole.

    `scratch` is on the same file system. An old folder waits in it during the swap.
    """
    new, old = scratch / "new-model", scratch / "old-model"
    shutil.rmtree(new, ignore_errors=True)
    new.mkdir()
    yield new
    for path in new.iterdir():
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
    if folder.exists():
        shutil.rmtree(old, ignore_errors=True)
        folder.rename(old)
    new.rename(folder)
