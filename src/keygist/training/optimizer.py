"""The optimiser and the learning-rate schedule."""

import torch
from torch import nn

from keygist.config import TrainingSettings

_EMBEDDING_BOOST = 2.0  # a row is updated only when its token occurs


def make_optimizer(model: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    """Each group's `boost` multiplies the scheduled rate."""
    tables = [module.weight for module in model.modules() if isinstance(module, nn.Embedding)]
    others = [p for p in model.parameters() if not any(p is table for table in tables)]
    groups = [
        {"params": tables, "boost": _EMBEDDING_BOOST},
        {"params": [p for p in others if p.dim() > 1], "boost": 1.0},
        {"params": [p for p in others if p.dim() == 1], "boost": 1.0, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(
        groups, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )


def schedule(step: int, steps: int) -> float:
    """The share of the peak rate: a short linear rise, then a linear fall to nothing."""
    warmup = max(1, min(100, steps // 10))
    return min((step + 1) / warmup, (steps - step) / max(1, steps - warmup))
