"""A trained network to a model folder that runs without PyTorch."""

import io
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from keygist import __version__
from keygist.config import SCORERS, ModelConfig, job_of
from keygist.features.batch import Arrays, source_arrays
from keygist.features.candidates import find_candidates
from keygist.features.phrase_tokens import read_tokens
from keygist.features.sentences import sentence_tables
from keygist.features.source import COLUMNS
from keygist.features.vocabulary import UNKNOWN
from keygist.layers.decoders import Tensors
from keygist.models import build_network
from keygist.models.base import Generator, Network, Scorer
from keygist.models.dca import DCA
from keygist.models.hm_gdc import Translator
from keygist.runtime.folder import (
    CARD,
    CONTEXT,
    ENCODER,
    STEP,
    VALUE,
    WEIGHTS,
    Blueprint,
    write_weights,
)
from keygist.text.document import Document
from keygist.text.outline import outline
from keygist.text.terms import Terms
from keygist.torch_engine import graphs
from keygist.training.checkpoint import Progress

Function = Callable[[Any, Tensors], Tensors]

# The sizes of the traced example: B, K, A (also N) and n. Axes of these sizes are left free.
_FREE = (2, 3, 5, 24)


def export_model(blueprint: Blueprint, weights: Arrays, folder: Path) -> None:
    blueprint.write(folder)
    write_weights(folder, weights, int8=blueprint.config.training.weights == "int8")
    network = build_network(blueprint, weights).eval()
    if isinstance(network, DCA):
        batch = {name: torch.from_numpy(array) for name, array in network.sample().items()}
        _write_graph(folder / ENCODER, network, DCA.score, batch, lambda axis, _: axis < 2)
    elif isinstance(network, Scorer):
        _export_scorer(network, blueprint, folder)
    elif isinstance(network, Generator):
        _export_generator(network, blueprint, folder)


def _export_scorer(network: Scorer, blueprint: Blueprint, folder: Path) -> None:
    sample = outline(Document("Night ferries run.\n\nThe tram is late. Buses wait."))
    if SCORERS[blueprint.config.architecture] == "keywords":
        found = find_candidates(read_tokens([sample], Terms()), blueprint.vocabulary)
        arrays = found[0] if found else {}
    else:
        arrays = sentence_tables(sample, sample.sentences, blueprint.vocabulary).arrays
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
    _write_graph(folder / ENCODER, network, type(network).score, batch, lambda axis, _: axis == 0)


def _export_generator(network: Generator, blueprint: Blueprint, folder: Path) -> None:
    rows = np.full((2, 24), UNKNOWN)
    marks, traits = list(rows), list(np.zeros((2, 24, COLUMNS)))
    arrays = source_arrays(list(rows), traits, marks, [0, 0], [0, 0], marks)
    text = blueprint.config.text
    arrays |= {"fields": np.ones((2, 24, 4), np.int64), "mentions": rows, "names": rows}
    arrays |= {"kinds": rows[:, :5], "members": np.ones((2, 5, text.vertex_window), np.int64)}
    arrays |= {"edges": np.zeros((2, 5, text.vertices), np.float32)}
    if isinstance(network, Translator):
        states = np.ones((2, 24, network.width), np.float32)
        arrays |= {"states": states, "contextual": states + 1, "joined": states[:, :5]}
        runs = {"source": torch.ones((2, 3, 24), dtype=torch.int64)}
        _write_graph(
            folder / CONTEXT, network, graphs.context, runs, lambda *at: at[1] in (6, *_FREE)
        )
    batch = {name: torch.from_numpy(arrays[name]) for name in network.inputs}
    started = _write_graph(folder / ENCODER, network, graphs.start, batch)
    inputs = {
        name: value.repeat_interleave(3, 1) if name.startswith("state.") else value
        for name, value in started.items()
    }
    for name, shape in {"tokens": (2, 3), "budget": (2, 3), "ask": (2, 3, 5), "top": (1,)}.items():
        inputs[name] = torch.full(shape, 2)
    step = partial(graphs.step, int8=blueprint.config.training.output_layer == "int8")
    for name in [name for name, value in inputs.items() if not value.numel()]:  # a growing cache
        inputs[name] = torch.zeros([size or 2 for size in inputs[name].shape])
    _write_graph(folder / STEP, network, step, inputs)
    if blueprint.config.network.guide:
        _write_graph(folder / VALUE, network, graphs.value, inputs)


def write_card(
    folder: Path, config: ModelConfig, pairs: int, progress: Progress, base: Path | None
) -> None:
    origin = f"fine-tuned from `{base.name}`" if base else "trained from scratch"
    (folder / CARD).write_text(
        f"# A keygist `{config.architecture}` model\n\n"
        f"Language `{config.language}`, {origin} by keygist {__version__} on {pairs:,} pairs.\n"
        f"Of {progress.step:,} steps, step {progress.best_step:,} had the best dev loss: "
        f"{progress.best_loss:.3f}.\nThe settings are in `config.json`.\n\n"
        f"    keygist {job_of(config.architecture)} FILE --model THIS_FOLDER\n",
        "utf-8",
    )


class _Traced(nn.Module):
    def __init__(self, network: Network, function: Function, names: list[str]) -> None:
        super().__init__()
        self.network, self.function, self.names = network, function, names

    def forward(self, *values: Tensor) -> tuple[Tensor, ...]:
        inputs = dict(zip(self.names, values, strict=True))
        return tuple(self.function(self.network, inputs).values())


@torch.no_grad()
def _write_graph(
    path: Path,
    network: Network,
    function: Function,
    inputs: Tensors,
    is_free: Callable[[int, int], bool] = lambda _, size: size in _FREE,
) -> Tensors:
    outputs = function(network, inputs)
    free_axes = {
        name: {
            axis: f"{name}_{axis}" for axis, size in enumerate(value.shape) if is_free(axis, size)
        }
        for name, value in {**inputs, **outputs}.items()
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer warns of itself and of every LSTM
        torch.onnx.export(
            _Traced(network, function, list(inputs)).eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free_axes,
            opset_version=18,
            do_constant_folding=False,  # it would rename and reorder the weights
            keep_initializers_as_inputs=True,  # or weights that happen to be equal are merged
            dynamo=False,  # tracing takes a second; the other exporter takes most of a minute
        )
    model = onnx.load_from_string(buffer.getvalue())
    _point_to_weights(model.graph)
    path.write_bytes(model.SerializeToString())
    return outputs


def _point_to_weights(graph: onnx.GraphProto) -> None:
    """Weights are stored once: a graph names them, and the engine hands them over on loading."""
    for tensor in graph.initializer:
        if tensor.name.startswith("network."):
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS)
            tensor.ClearField("raw_data")
    weights = {tensor.name for tensor in graph.initializer}
    for item in [item for item in graph.input if item.name in weights]:
        graph.input.remove(item)
    for node in graph.node:
        node.ClearField("doc_string")
