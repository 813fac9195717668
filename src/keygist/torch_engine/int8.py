"""A matrix product in 8-bit integers, for the exported output layer."""

from typing import Any

import torch
from torch import Tensor

# Inputs use 7 bits: without VNNI, x86 sums pairs of products in 16 bits, which 8 could overflow.
_INPUT_LEVELS, _ZERO = 63, 64


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
        return (inputs.float() - _ZERO) @ weights.float() * scales

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weights: Any, scales: Any) -> Any:
        zero = graph.op("Constant", value_t=torch.tensor(_ZERO, dtype=torch.uint8))
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        operator = "com.microsoft::MatMulIntegerToFloat"
        product = graph.op(operator, inputs, weights, one, scales, zero)
        return product.setType(inputs.type().with_dtype(torch.float32).with_sizes([None] * 3))


def int8_linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Like `functional.linear`. Each input row has its own scale, so its batch cannot affect it."""
    weight_scale = weight.abs().amax(1).clamp(min=1e-12) / 127  # [V]; folded when the graph loads
    input_scale = inputs.abs().amax(-1, keepdim=True).clamp(min=1e-12) / _INPUT_LEVELS
    product: Tensor = _IntegerProduct.apply(
        (inputs / input_scale + _ZERO).round().to(torch.uint8),
        (weight.transpose(0, 1) / weight_scale).round().to(torch.int8),
        weight_scale,
    )
    return product * input_scale + bias
