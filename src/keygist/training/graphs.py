"""The functions that become ONNX graphs. docs/model-folder.md is their contract."""

import torch
from torch import Tensor
from torch.nn import functional

from keygist.layers.decoders import Tensors
from keygist.layers.heads import FLOOR, Prediction
from keygist.models.base import Generator
from keygist.models.kign import KeywordPointer
from keygist.training.int8 import int8_linear


def start(network: Generator, batch: Tensors) -> Tensors:
    memory, state = network.encode(batch)
    source = batch["source"]
    # A token that cannot be generated gets a column after the vocabulary's, by where it first is.
    first = (source[:, :, None] == source[:, None]).int().argmax(-1)  # [B, n]
    columns = torch.where(source < network.writable, source, network.writable + first)
    memory = {**memory, "source": source, "columns": columns}
    return {**_prefixed("memory.", memory), **_prefixed("state.", state)}


def step(network: Generator, inputs: Tensors, int8: bool) -> Tensors:
    """Reads `tokens` and `budget` [B, K], `ask` [B, K, A], `top` [1], the memory and the state."""
    memory, state = (_unprefixed(prefix, inputs) for prefix in ("memory.", "state."))
    tokens, budget, ask = inputs["tokens"][..., None], inputs["budget"][..., None], inputs["ask"]
    prediction, after = network.decode(memory, state, tokens, budget)
    project = int8_linear if int8 else functional.linear
    logits = project(prediction.features, network.output_table(), network.output_bias)
    weights, scale, copied = _distribution(logits, prediction, memory["columns"])
    size, source = network.writable, memory["source"]

    best, columns = weights.topk(inputs["top"][0])  # type: ignore[arg-type]
    tokens = source.gather(1, (columns - size).clamp(min=0).flatten(1)).view_as(columns)
    found = (ask[..., None] == source[:, None, None]).int()  # [B, K, A, n]
    asked = weights.gather(2, torch.where(ask < size, ask, size + found.argmax(-1)))
    asked = asked * ((ask < size) | (found.amax(-1) > 0))
    return {
        "ids": torch.where(columns < size, columns, tokens),
        "log_probs": (best * scale).log(),
        "asked": (asked * scale).clamp(min=FLOOR).log(),
        "alignment": prediction.attention,
        **({} if copied is None else {"copied": copied * scale}),
        **_prefixed("next.", after),
    }


def value(network: KeywordPointer, inputs: Tensors) -> Tensors:
    """Reads `tokens` [B, K], the memory and the state."""
    memory, state = (_unprefixed(prefix, inputs) for prefix in ("memory.", "state."))
    return {"value": network.appraise(memory, state, inputs["tokens"])}


def _distribution(
    logits: Tensor, prediction: Prediction, columns: Tensor
) -> tuple[Tensor, Tensor, Tensor | None]:
    """P / g as [B, K, V + n]; g as [B, K, 1]; and the part of P / g that is copied, [B, K, n].

    Only the columns that are read need scaling.
    """
    pointer, probs = prediction.copying, logits.softmax(-1)
    weights = torch.cat([probs, torch.zeros_like(pointer)], -1)
    if (switch := prediction.switch) is None:
        return weights, torch.ones_like(pointer[..., :1]), None
    if prediction.joint:
        switch = switch + logits.amax(-1) - probs.amax(-1).log()
    odds = (-switch[..., None]).clamp(max=40).exp()  # (1 - g) / g
    copied = pointer * odds
    return (
        weights.scatter_add(2, columns[:, None].expand_as(pointer), copied),
        1 / (1 + odds),
        copied,
    )


def _prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: value for name, value in tensors.items()}


def _unprefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
