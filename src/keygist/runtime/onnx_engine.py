"""Steps a saved model on ONNX Runtime."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

from keygist.features.batch import Arrays
from keygist.runtime.folder import ENCODER, STEP, VALUE, Blueprint, read_weights, reading
from keygist.search.protocol import Bias, Floats, Ints, Step

Function = Callable[[Arrays], Arrays]


class Graph:
    def __init__(self, path: Path, weights: Arrays) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches run side by side instead
        options.log_severity_level = 3
        with reading(path):
            graph = path.read_bytes()
            # Searching the bytes spares the base install the onnx package.
            named = [f"network.{name}" for name in weights if f"network.{name}".encode() in graph]
            self._weights = [
                onnxruntime.OrtValue.ortvalue_from_numpy(weights[name.removeprefix("network.")])
                for name in named
            ]
            options.add_external_initializers(named, self._weights)
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.inputs = [item.name for item in self._session.get_inputs()]
        self._outputs = [item.name for item in self._session.get_outputs()]

    def __call__(self, arrays: Arrays) -> Arrays:
        values = self._session.run(self._outputs, {name: arrays[name] for name in self.inputs})
        return dict(zip(self._outputs, values, strict=True))


class OnnxEngine:
    """Holds no state between calls, so threads may share it."""

    def __init__(self, folder: Path, blueprint: Blueprint) -> None:
        self.folder, weights = folder, read_weights(folder)
        self._encoder = Graph(folder / ENCODER, weights)
        self._step = Graph(folder / STEP, weights)
        self._value = Graph(folder / VALUE, weights) if blueprint.config.network.guide else None
        self._writable = blueprint.vocabulary.writable
        self.inputs = self._encoder.inputs

    def start(self, sources: Arrays) -> GraphDecoding:
        columns = self._writable + sources["source"].shape[1]
        return GraphDecoding(self._step, self._value, self._encoder(sources), columns)


class GraphDecoding:
    """It only indexes the memory and the state, so they may be another library's arrays."""

    def __init__(
        self, graph: Function, value: Function | None, started: Arrays, columns: int
    ) -> None:
        self._graph, self._value, self._columns = graph, value, columns
        self.appraises = value is not None
        self._memory = {name: a for name, a in started.items() if name.startswith("memory.")}
        self._state = {name: a for name, a in started.items() if name.startswith("state.")}

    def step(
        self, tokens: Ints, budget: Ints, ask: Ints, top: int, bias: Bias | None = None
    ) -> Step:
        if bias is not None:
            # As many more are asked for as there are tokens that may sink.
            wider, sinking = np.concatenate([ask, bias.ids], -1), (bias.amounts < 0).sum(-1).max()
            return _biased(self.step(tokens, budget, wider, top + int(sinking)), ask, top, bias)
        query = {**self._memory, "ask": ask, "top": np.array([min(top, self._columns)])}
        for index in range(tokens.shape[-1]):
            query["tokens"], query["budget"] = tokens[..., index], budget[..., index]
            found = self._graph({**query, **self._state})
            self._state = {name: found[name.replace("state.", "next.")] for name in self._state}
        return Step._make(map(found.get, Step._fields))

    def appraise(self, parents: Ints, tokens: Ints) -> Floats:
        assert self._value
        rows = np.arange(len(parents))[:, None]
        state = {name: array[rows, parents] for name, array in self._state.items()}
        return self._value({**self._memory, **state, "tokens": tokens})["value"]

    def source_weights(self) -> dict[str, Floats]:
        found = {name: self._memory.get(f"memory.{name}") for name in ("gate", "keywords")}
        return {name: weights for name, weights in found.items() if weights is not None}

    def reorder(self, documents: Ints, parents: Ints) -> None:
        if len(documents) != len(self._memory["memory.source"]):
            self._memory = {name: array[documents] for name, array in self._memory.items()}
        rows = documents[:, None]
        self._state = {name: array[rows, parents] for name, array in self._state.items()}


def _biased(step: Step, ask: Ints, top: int, bias: Bias) -> Step:
    asked, biased = np.split(step.asked, [ask.shape[-1]], -1)
    listed_twice = bias.exclusive or (step.ids[..., None] == bias.ids[..., None, :]).any(-1)
    ids = np.concatenate([step.ids, bias.ids], -1)
    scores = np.concatenate(
        [np.where(listed_twice, -np.inf, step.log_probs), biased + bias.amounts], -1
    )
    order = np.argsort(-scores, -1, kind="stable")[..., :top]
    asked = asked + ((ask[..., None] == bias.ids[..., None, :]) * bias.amounts[..., None, :]).sum(
        -1
    )
    ids, scores = np.take_along_axis(ids, order, -1), np.take_along_axis(scores, order, -1)
    return step._replace(ids=ids, log_probs=scores, asked=asked)
