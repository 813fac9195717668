"""The optimiser and the learning-rate schedule."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import nn

from keygist.config import TrainingSettings
from keygist.training.checkpoint import Progress
from keygist.training.muon import Muon

_EMBEDDING_BOOST = 2.0  # a row is updated only when its token occurs
_PAPERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adagrad": partial(torch.optim.Adagrad, initial_accumulator_value=0.1),
    "sgd": torch.optim.SGD,
}


def make_optimizer(
    model: nn.Module, settings: TrainingSettings, bf16: bool
) -> torch.optim.Optimizer:
    """Each group's `boost` multiplies the scheduled rate."""
    if settings.optimizer in _PAPERS:
        group = {"params": list(model.parameters()), "boost": 1.0}
        return _PAPERS[settings.optimizer]([group], weight_decay=settings.weight_decay)
    tables = _tables(model)
    others = [p for p in model.parameters() if not any(p is table for table in tables)]
    groups = [
        {"params": tables, "boost": _EMBEDDING_BOOST},
        {"params": [p for p in others if p.dim() > 1], "boost": 1.0},
        {"params": [p for p in others if p.dim() == 1], "boost": 1.0, "weight_decay": 0.0},
    ]
    adamw = partial(
        torch.optim.AdamW, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )
    if settings.optimizer == "adamw":
        return adamw(groups)
    matrices = [p for p in others if p.dim() == 2 and min(p.shape) > 1]
    groups[1]["params"] = [p for p in others if p.dim() > 1 and not any(p is m for m in matrices)]
    muon = Muon([{"params": matrices, "boost": 1.0}], settings.weight_decay, bf16)
    return _Together(muon, adamw(groups))


class _Together(torch.optim.Optimizer):
    """Optimisers of different weights, with one state to save and restore."""

    def __init__(self, *parts: torch.optim.Optimizer) -> None:
        super().__init__([group for part in parts for group in part.param_groups], {})
        self._parts = parts

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        groups = iter(self.param_groups)  # restoring replaces the groups and the state
        for part in self._parts:
            part.state, part.param_groups = self.state, [next(groups) for _ in part.param_groups]
            part.step()


def learning_rate(
    settings: TrainingSettings, progress: Progress, steps: int, per_epoch: int
) -> float:
    step, warmup = progress.step, max(1, min(100, steps // 10))
    shares = {
        "linear": min((step + 1) / warmup, (steps - step) / max(1, steps - warmup)),
        "constant": 1.0,
        "cosine": (1 + math.cos(math.pi * step / steps)) / 2,
        "halving": 0.5 ** max(0, step // per_epoch + 1 - settings.halve_after),
        "plateau": 0.5**progress.rises,
    }
    return settings.learning_rate * shares[settings.schedule]


@torch.no_grad()
def limit_embeddings(model: nn.Module, max_norm: float) -> None:
    for table in _tables(model):
        table.renorm_(2, 0, max_norm)


def _tables(model: nn.Module) -> list[torch.Tensor]:
    return [module.weight for module in model.modules() if isinstance(module, nn.Embedding)]
