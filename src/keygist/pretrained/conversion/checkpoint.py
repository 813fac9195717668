"""Reading a checkpoint through transformers, and writing the converted model."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import transformers

from keygist.errors import KeygistError
from keygist.pretrained.conversion.families import arrange
from keygist.pretrained.conversion.generation import read_generation
from keygist.pretrained.conversion.graph import GraphWriter
from keygist.pretrained.conversion.network import ACTIVATIONS, write_encoder, write_step
from keygist.pretrained.conversion.tokenizing import markers, standalone
from keygist.pretrained.manifest import (
    MANIFEST,
    SOURCE_TOKENIZER,
    TARGET_TOKENIZER,
    TENSORS,
    Manifest,
    Precision,
)
from keygist.runtime.folder import ENCODER, STEP

_RELATIVE_WINDOW, _LONGEST_WINDOW = 512, 2048  # relative positions set no limit of their own
_RELATIVE_POSITIONS = 1024
_SAFELY: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


def convert(
    checkpoint: Path,
    folder: Path,
    origin: str,
    stamp: str,
    precision: Precision,
    announce: Callable[[str], None],
) -> None:
    """Fills `folder`. `announce` is told of each of three stages as it begins."""
    announce("reading the weights")
    with _quietly(origin):
        model, tokenizer = _load(checkpoint)
        network, (source, target) = arrange(model), standalone(tokenizer)
        if network.activation not in ACTIVATIONS:
            raise KeygistError(f"the activation `{network.activation}` is not supported")
        if not source.get_vocab_size() - len(source.get_added_tokens_decoder()) > 16:
            raise KeygistError("it has no tokenizer files")
        if (table := network.encoder.positions) is not None:
            window = positions = len(table)
        else:
            window, positions = tokenizer.model_max_length, _RELATIVE_POSITIONS
            window = window if window <= _LONGEST_WINDOW else _RELATIVE_WINDOW
        manifest = Manifest(
            origin=origin,
            stamp=stamp,
            family=model.config.model_type,
            window=window,
            positions=positions,
            readable=len(network.encoder.embedding),
            writable=len(network.head.weight),
            markers=markers(target, len(network.head.weight)),
            generation=read_generation(checkpoint, model.config, positions),
        )
    (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))
    (folder / SOURCE_TOKENIZER).write_text(source.to_str(), "utf-8")
    if target is not source:
        (folder / TARGET_TOKENIZER).write_text(target.to_str(), "utf-8")
    with (folder / TENSORS).open("wb") as tensors:
        for part, name, write in ("encoder", ENCODER, write_encoder), ("decoder", STEP, write_step):
            announce(f"writing the {part} in {precision}")
            write(graph := GraphWriter(tensors, precision), network)
            graph.save(folder / name)


def _load(checkpoint: Path) -> tuple[Any, Any]:
    model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        checkpoint, dtype="float32", weights_only=True, output_loading_info=True, **_SAFELY
    )
    # transformers would fill these with random numbers.
    if missing := sorted(report["missing_keys"]):
        raise KeygistError(f"it lacks {len(missing)} weights, such as {missing[0]}")
    return model, transformers.AutoTokenizer.from_pretrained(checkpoint, **_SAFELY)


@contextmanager
def _quietly(origin: str) -> Iterator[None]:
    """Without transformers' notices, and with whatever it raises put in one line."""
    logging: Any = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        reason = " ".join(str(error).split()).partition(". ")[0]
        raise KeygistError(f"cannot convert {origin}: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
