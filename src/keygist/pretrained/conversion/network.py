"""A Transformer's two graphs. Axes: n source tokens, R rows read, P tokens held, H heads of h."""

from collections.abc import Callable
from functools import partial

import numpy as np

from keygist.pretrained.conversion.families import (
    Attention,
    Layer,
    Linear,
    Norm,
    Stack,
    Transformer,
)
from keygist.pretrained.conversion.graph import GraphWriter

ACTIVATIONS = {"gelu": "Gelu", "gelu_new": "FastGelu", "gelu_pytorch_tanh": "FastGelu"}
ACTIVATIONS |= {"relu": "Relu", "silu": "Sigmoid", "swish": "Sigmoid"}
_AS_ROWS, _AS_COLUMNS = [1, 0, 2], [1, 2, 0]  # from [tokens, H, h]
_FROM_COLUMNS, _SWAPPED = [2, 0, 1], [0, 2, 1]


def write_encoder(graph: GraphWriter, network: Transformer) -> None:
    """`tokens` and `positions` [n] -> each decoder layer's source keys and values."""
    parts, stack = _Parts(graph, network, network.encoder), network.encoder
    tokens, positions = (graph.input(name, np.int64, ["n"]) for name in ("tokens", "positions"))
    bias = parts.distance_bias(positions, positions)
    optional = ["", "", graph("Unsqueeze", bias, np.array([0]))] if bias else []

    def attend(own: Attention, rows: str) -> str:
        projected = (parts.linear(each, rows) for each in (own.query, own.key, own.value))
        batched = (graph("Unsqueeze", each, np.array([0])) for each in projected)
        mixed = graph("MultiHeadAttention", *batched, *optional, num_heads=stack.heads, scale=1.0)
        return parts.linear(own.out, graph("Squeeze", mixed, np.array([0])))

    rows = parts.embed(tokens, positions)
    for layer in stack.layers:
        rows = parts.residual(layer.own.norm, rows, partial(attend, layer.own))
        rows = parts.residual(layer.norm, rows, partial(parts.feed_forward, layer))
    rows, readers = parts.norm(stack.last_norm, rows), _Parts(graph, network, network.decoder)
    for index, layer in enumerate(network.decoder.layers):
        assert layer.cross
        graph.output(f"source.keys.{index}", readers.by_head(layer.cross.key, rows))
        values = readers.by_head(layer.cross.value, rows, _AS_COLUMNS)
        graph.output(f"source.values.{index}", values)


def write_step(graph: GraphWriter, network: Transformer) -> None:
    """Reads R tokens of one document, each after its own choice of the P tokens held.

    `layout` [P] picks the tokens to hold from the past ones followed by the new. `mask` [R, P] is 0
    where a row may look. `logits` are given for the rows listed in `wanted`. `emphasis` [n, 1] is
    added to every score of the attention on the source.
    """
    parts, stack = _Parts(graph, network, network.decoder), network.decoder
    tokens, positions = (graph.input(name, np.int64, ["R"]) for name in ("tokens", "positions"))
    layout, held = (graph.input(name, np.int64, ["P"]) for name in ("layout", "held_positions"))
    mask = graph.input("mask", np.float32, ["R", "P"])
    if bias := parts.distance_bias(positions, held):
        mask = graph("Add", bias, mask)
    emphasis = graph.input("emphasis", np.float32, ["n", 1])
    heads, size = stack.heads, len(stack.layers[0].own.key.weight) // stack.heads

    def hold(name: str, projection: Linear, rows: str) -> str:
        past = graph.input(f"past.{name}", np.float32, [heads, "past", size])
        both = graph("Concat", past, parts.by_head(projection, rows), axis=1)
        graph.output(f"next.{name}", kept := graph("Gather", both, layout, axis=1))
        return kept

    def attend_own(index: int, own: Attention, rows: str) -> str:
        keys = graph("Transpose", hold(f"keys.{index}", own.key, rows), perm=_SWAPPED)
        values = hold(f"values.{index}", own.value, rows)
        scores = graph("MatMul", parts.by_head(own.query, rows), keys)  # [H, R, P]
        mixed = graph("MatMul", parts.ordered_softmax(graph("Add", scores, mask)), values)
        return parts.linear(own.out, parts.side_by_side(mixed, _AS_ROWS))

    def attend_source(index: int, cross: Attention, rows: str) -> str:
        """The source is each product's left operand: the right one is repacked on every call."""
        keys = graph.input(f"source.keys.{index}", np.float32, [heads, "n", size])
        values = graph.input(f"source.values.{index}", np.float32, [heads, size, "n"])
        scores = graph("MatMul", keys, parts.by_head(cross.query, rows, _AS_COLUMNS))  # [H, n, R]
        mixed = graph("MatMul", values, graph("Softmax", graph("Add", scores, emphasis), axis=1))
        return parts.linear(cross.out, parts.side_by_side(mixed, _FROM_COLUMNS))

    rows = parts.embed(tokens, positions)
    for index, layer in enumerate(stack.layers):
        assert layer.cross
        rows = parts.residual(layer.own.norm, rows, partial(attend_own, index, layer.own))
        rows = parts.residual(layer.cross.norm, rows, partial(attend_source, index, layer.cross))
        rows = parts.residual(layer.norm, rows, partial(parts.feed_forward, layer))
    rows = graph("Gather", rows, graph.input("wanted", np.int64, ["wanted"]))
    graph.output("logits", parts.linear(network.head, parts.norm(stack.last_norm, rows)))


class _Parts:
    """What the encoder and the decoder have in common. Values are [rows, width] unless noted."""

    def __init__(self, graph: GraphWriter, network: Transformer, stack: Stack) -> None:
        self._graph, self._network, self._stack = graph, network, stack

    def linear(self, layer: Linear, rows: str) -> str:
        return self._graph.linear(rows, *layer)

    def embed(self, tokens: str, positions: str) -> str:
        graph, stack = self._graph, self._stack
        rows = graph.look_up(stack.embedding, tokens)
        if stack.positions is not None:
            rows = graph("Add", rows, graph("Gather", stack.positions, positions))
        return self.norm(stack.first_norm, rows)

    def norm(self, norm: Norm | None, rows: str) -> str:
        if norm is None:
            return rows
        if norm.shift is None:
            return self._graph(
                "SimplifiedLayerNormalization", rows, norm.gain, epsilon=norm.epsilon
            )
        return self._graph("LayerNormalization", rows, norm.gain, norm.shift, epsilon=norm.epsilon)

    def residual(self, norm: Norm, rows: str, block: Callable[[str], str]) -> str:
        if self._network.norm_first:
            return self._graph("Add", rows, block(self.norm(norm, rows)))
        return self.norm(norm, self._graph("Add", rows, block(rows)))

    def feed_forward(self, layer: Layer, rows: str) -> str:
        operator, raised = ACTIVATIONS[self._network.activation], self.linear(layer.up, rows)
        active = self._graph(operator, raised)
        if operator == "Sigmoid":
            active = self._graph("Mul", raised, active)
        if layer.gate:
            active = self._graph("Mul", active, self.linear(layer.gate, rows))
        return self.linear(layer.down, active)

    def by_head(self, projection: Linear, rows: str, order: list[int] = _AS_ROWS) -> str:
        """[H, rows, h], or as columns [H, h, rows]."""
        split = self._graph.reshape(self.linear(projection, rows), 0, self._stack.heads, -1)
        return self._graph("Transpose", split, perm=order)

    def side_by_side(self, heads: str, order: list[int]) -> str:
        """Undoes `by_head`; `order` leads back to [rows, H, h]."""
        return self._graph.reshape(self._graph("Transpose", heads, perm=order), 0, -1)

    def ordered_softmax(self, scores: str) -> str:
        """Summed from left to right, so that masked tokens in between change not even a bit."""
        graph, last = self._graph, np.array([-1])
        powers = graph("Exp", graph("Sub", scores, graph("ReduceMax", scores, last)))
        total = graph("Gather", graph("CumSum", powers, np.int64(-1)), last, axis=-1)
        return graph("Div", powers, total)

    def distance_bias(self, queries: str, keys: str) -> str:
        """From their positions: [H, queries, keys]. Empty for a model with absolute positions."""
        graph, table = self._graph, self._stack.distances
        if table is None:
            return ""
        reach = np.int64(table.shape[1] // 2)
        distances = graph("Clip", graph("Sub", keys, graph.reshape(queries, -1, 1)), -reach, reach)
        return graph("Gather", table, graph("Add", distances, reach), axis=1)
