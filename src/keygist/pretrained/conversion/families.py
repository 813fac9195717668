"""Each family's weights, arranged as one kind of Transformer."""

from typing import Any, NamedTuple

import numpy as np

from keygist.search.protocol import Floats

# Whether a layer is normalised before its blocks, and not after them.
_BART_LIKE = {"bart": False, "marian": False, "mbart": True, "pegasus": True}
FAMILIES = (*_BART_LIKE, "mt5", "t5")


class Linear(NamedTuple):
    weight: Floats  # [outputs, inputs]
    bias: Floats | None


class Norm(NamedTuple):
    gain: Floats
    shift: Floats | None  # without one, the mean is not taken out either
    epsilon: float


class Attention(NamedTuple):
    norm: Norm
    query: Linear  # with the scores' scale folded in
    key: Linear
    value: Linear
    out: Linear


class Layer(NamedTuple):
    own: Attention
    cross: Attention | None
    norm: Norm
    up: Linear
    gate: Linear | None  # multiplies the activation
    down: Linear


class Stack(NamedTuple):
    """An encoder or a decoder."""

    embedding: Floats  # [V, width]
    heads: int
    layers: list[Layer]
    last_norm: Norm | None
    first_norm: Norm | None = None
    positions: Floats | None = None  # [most, width]
    distances: Floats | None = None  # [heads, 2D + 1], the bias for a key from D before to D after


class Transformer(NamedTuple):
    encoder: Stack
    decoder: Stack
    head: Linear
    activation: str
    norm_first: bool


def arrange(model: Any) -> Transformer:
    """Of a model as transformers loaded it."""
    config, modules = model.config, (model.get_encoder(), model.get_decoder())
    if config.model_type in _BART_LIKE:
        encoder, decoder = (_bart_stack(module, config) for module in modules)
        head = Linear(_array(model.lm_head.weight), _array(model.final_logits_bias)[0])
        norm_first = _BART_LIKE[config.model_type]
        return Transformer(encoder, decoder, head, config.activation_function, norm_first)
    encoder, decoder = (_t5_stack(module, config) for module in modules)
    scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1.0
    return Transformer(encoder, decoder, _linear(model.lm_head, scale), config.dense_act_fn, True)


def _bart_stack(stack: Any, config: Any) -> Stack:
    def attention(layer: Any, name: str) -> Attention | None:
        if not (own := getattr(layer, name, None)):
            return None
        rest = map(_linear, (own.k_proj, own.v_proj, own.out_proj))
        norm = _norm(getattr(layer, f"{name}_layer_norm"))
        return Attention(norm, _linear(own.q_proj, own.scaling), *rest)

    def layer(each: Any) -> Layer:
        own, cross = attention(each, "self_attn"), attention(each, "encoder_attn")
        assert own
        norm = _norm(each.final_layer_norm)
        return Layer(own, cross, norm, _linear(each.fc1), None, _linear(each.fc2))

    last, first = (getattr(stack, name, None) for name in ("layer_norm", "layernorm_embedding"))
    return Stack(
        _array(stack.embed_tokens.weight, config.d_model**0.5 if config.scale_embedding else 1.0),
        stack.layers[0].self_attn.num_heads,
        list(map(layer, stack.layers)),
        last and _norm(last),
        first and _norm(first),
        _array(stack.embed_positions.weight)[getattr(stack.embed_positions, "offset", 0) :],
    )


def _t5_stack(stack: Any, config: Any) -> Stack:
    def attention(block: Any, own: Any) -> Attention:
        return Attention(_norm(block.layer_norm), *map(_linear, (own.q, own.k, own.v, own.o)))

    def layer(blocks: Any) -> Layer:
        first, *middle, last = blocks.layer
        cross = attention(middle[0], middle[0].EncDecAttention) if middle else None
        dense, gated = last.DenseReluDense, config.is_gated_act
        up, gate = _linear(dense.wi_0 if gated else dense.wi), gated and _linear(dense.wi_1)
        own = attention(first, first.SelfAttention)
        return Layer(own, cross, _norm(last.layer_norm), up, gate or None, _linear(dense.wo))

    reach = config.relative_attention_max_distance
    bias = stack.block[0].layer[0].SelfAttention.compute_bias(reach + 1, 2 * reach + 1)
    return Stack(
        _array(stack.embed_tokens.weight),
        config.num_heads,
        list(map(layer, stack.block)),
        _norm(stack.final_layer_norm),
        distances=_array(bias)[0, :, reach],
    )


def _array(tensor: Any, scale: float = 1.0) -> Floats:
    array: Floats = tensor.detach().numpy()
    return array if scale == 1 else array * np.float32(scale)


def _linear(module: Any, scale: float = 1.0) -> Linear:
    bias = None if module.bias is None else _array(module.bias, scale)
    return Linear(_array(module.weight, scale), bias)


def _norm(module: Any) -> Norm:
    if hasattr(module, "variance_epsilon"):
        return Norm(_array(module.weight), None, module.variance_epsilon)
    return Norm(_array(module.weight), _array(module.bias), module.eps)
