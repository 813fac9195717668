"""A trained network to a model folder that runs without PyTorch."""

import io
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from keygist import __version__
from keygist.config import ModelConfig
from keygist.features.batch import Arrays, source_arrays
from keygist.features.source import COLUMNS
from keygist.features.vocabulary import UNKNOWN
from keygist.layers.decoders import Tensors
from keygist.models import ARCHITECTURES
from keygist.models.base import Generator
from keygist.runtime.folder import CARD, ENCODER, STEP, WEIGHTS, Blueprint, write_weights
from keygist.training import graphs
from keygist.training.checkpoint import Progress

Function = Callable[[Generator, Tensors], Tensors]

# The sizes of the traced example: B, K, A and n. Axes of these sizes are left free.
_FREE = (2, 3, 5, 24)


def build_network(blueprint: Blueprint, weights: Arrays) -> Generator:
    """Parts that `weights` lacks, such as coverage added in fine-tuning, start afresh."""
    config = blueprint.config
    network = ARCHITECTURES[config.architecture](config.network, blueprint.vocabulary)
    network.load_state_dict({k: torch.tensor(array) for k, array in weights.items()}, strict=False)
    return network


def export_model(blueprint: Blueprint, weights: Arrays, folder: Path) -> None:
    blueprint.write(folder)
    write_weights(folder, weights, int8=blueprint.config.training.weights == "int8")
    network = build_network(blueprint, weights).eval()
    rows = np.full((2, 24), UNKNOWN)
    arrays = source_arrays(list(rows), list(np.zeros((2, 24, COLUMNS))), list(rows), [0, 0], [0, 0])
    batch = {name: torch.from_numpy(arrays[name]) for name in network.inputs}
    started = _write_graph(folder / ENCODER, network, graphs.start, batch)
    inputs = {
        name: value.repeat_interleave(3, 1) if name.startswith("state.") else value
        for name, value in started.items()
    }
    for name, shape in {"tokens": (2, 3), "budget": (2, 3), "ask": (2, 3, 5), "top": (1,)}.items():
        inputs[name] = torch.full(shape, 2)
    step = partial(graphs.step, int8=blueprint.config.training.output_layer == "int8")
    _write_graph(folder / STEP, network, step, inputs)


def write_card(
    folder: Path, config: ModelConfig, pairs: int, progress: Progress, base: Path | None
) -> None:
    origin = f"fine-tuned from `{base.name}`" if base else "trained from scratch"
    (folder / CARD).write_text(
        f"# A keygist `{config.architecture}` model\n\n"
        f"Language `{config.language}`, {origin} by keygist {__version__} on {pairs:,} pairs.\n"
        f"Of {progress.step:,} steps, step {progress.best_step:,} had the best dev loss: "
        f"{progress.best_loss:.3f} a token.\nThe settings are in `config.json`.\n\n"
        "    keygist headline FILE --model THIS_FOLDER\n",
        "utf-8",
    )


class _Traced(nn.Module):
    def __init__(self, network: Generator, function: Function, names: list[str]) -> None:
        super().__init__()
        self.network, self.function, self.names = network, function, names

    def forward(self, *values: Tensor) -> tuple[Tensor, ...]:
        inputs = dict(zip(self.names, values, strict=True))
        return tuple(self.function(self.network, inputs).values())


@torch.no_grad()
def _write_graph(path: Path, network: Generator, function: Function, inputs: Tensors) -> Tensors:
    outputs = function(network, inputs)
    free_axes = {
        name: {axis: f"{name}_{axis}" for axis in range(value.dim()) if value.shape[axis] in _FREE}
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
    for node in graph.node:
        node.ClearField("doc_string")
