"""The functions that engines step. docs/model-folder.md is their contract."""

import torch
from torch import Tensor
from torch.nn import functional

from keygist.layers.decoders import Tensors
from keygist.layers.heads import FLOOR, Prediction
from keygist.models.base import Generator
from keygist.models.hm_gdc import Translator
from keygist.models.kign import KeywordPointer
from keygist.torch_engine.int8 import int8_linear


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
    tokens, budget = inputs["tokens"][..., None], inputs["budget"][..., None]
    ask, top = inputs["ask"], inputs["top"][0]
    prediction, after = network.decode(memory, state, tokens, budget)
    project = int8_linear if int8 else functional.linear
    logits = project(prediction.features, network.output_table(), network.output_bias)
    found = (
        _generated(logits, ask, top)
        if prediction.switch is None
        else _mixed(logits, prediction, memory, ask, top)
    )
    return {**found, "alignment": prediction.attention, **_prefixed("next.", after)}


def context(network: Translator, batch: Tensors) -> Tensors:
    return network.read_runs(batch["source"])


def value(network: KeywordPointer, inputs: Tensors) -> Tensors:
    """Reads `tokens` [B, K], the memory and the state."""
    memory, state = (_unprefixed(prefix, inputs) for prefix in ("memory.", "state."))
    return {"value": network.appraise(memory, state, inputs["tokens"])}


def _generated(logits: Tensor, ask: Tensor, top: Tensor) -> Tensors:
    probs, size = logits.softmax(-1), logits.shape[-1]
    best, ids = probs.topk(top.clamp(max=size))  # type: ignore[arg-type]
    asked = probs.gather(2, ask.clamp(max=size - 1)) * (ask < size)
    return {"ids": ids, "log_probs": best.log(), "asked": asked.clamp(min=FLOOR).log()}


def _mixed(
    logits: Tensor, prediction: Prediction, memory: Tensors, ask: Tensor, top: Tensor
) -> Tensors:
    """Builds P / g, [B, K, V + n], so that only the columns that are read need scaling."""
    probs, size, source = logits.softmax(-1), logits.shape[-1], memory["source"]
    switch = prediction.switch
    assert switch is not None
    if prediction.joint:
        switch = switch + logits.amax(-1) - probs.amax(-1).log()
    odds = (-switch[..., None]).clamp(max=40).exp()  # (1 - g) / g
    copied, scale = prediction.copying * odds, 1 / (1 + odds)
    weights = torch.cat([probs, torch.zeros_like(copied)], -1)
    weights = weights.scatter_add(2, memory["columns"][:, None].expand_as(copied), copied)

    best, columns = weights.topk(top)  # type: ignore[arg-type]
    tokens = source.gather(1, (columns - size).clamp(min=0).flatten(1)).view_as(columns)
    found = (ask[..., None] == source[:, None, None]).int()  # [B, K, A, n]
    asked = weights.gather(2, torch.where(ask < size, ask, size + found.argmax(-1)))
    asked = asked * ((ask < size) | (found.amax(-1) > 0))
    return {
        "ids": torch.where(columns < size, columns, tokens),
        "log_probs": (best * scale).log(),
        "asked": (asked * scale).clamp(min=FLOOR).log(),
        "copied": copied * scale,
    }


def _prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: value for name, value in tensors.items()}


def _unprefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
