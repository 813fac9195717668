"""One update, one evaluation, and the state that they change."""

import math
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

from keygist.config import TrainingSettings
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.vocabulary import PAD
from keygist.layers.decoders import Tensors
from keygist.models.base import Network
from keygist.training.batches import BatchSource
from keygist.training.checkpoint import Progress, load_checkpoint, save_checkpoint
from keygist.training.machine import has_fast_bf16, keep_freed_memory
from keygist.training.optimizer import learning_rate, limit_embeddings, make_optimizer
from keygist.training.team import Team


class Trainer:
    def __init__(
        self, model: Network, settings: TrainingSettings, per_epoch: int, team: Team | None = None
    ) -> None:
        keep_freed_memory()
        self.team = team or Team()
        device = self.team.device
        bf16 = settings.precision == "auto" and has_fast_bf16(device)
        # Accelerate keeps its first settings for the whole process unless it is told to forget.
        AcceleratorState._reset_state(reset_partial_state=True)
        self.accelerator = Accelerator(
            cpu=device == "cpu", mixed_precision="bf16" if bf16 else "no"
        )
        self.model, self.settings, self._per_epoch = model, settings, per_epoch
        # Not wrapped for many processes: that would need each to make the same backward passes.
        self._forward = self.accelerator.prepare_model(model, evaluation_mode=True)
        self.optimizer = make_optimizer(model, settings, bf16)
        self.progress = Progress()
        self.best: Tensors = {}

    def update(self, batch: Arrays, steps: int) -> dict[str, float]:
        """Take step `progress.step` of `steps`; returns each loss term a token or document."""
        step = self.progress.step
        torch.manual_seed((self.settings.seed * 1_000_003 + step) * self.team.size + self.team.rank)
        late = step >= self.settings.predicted_from * steps
        batch = batch and self.model.lesson(batch, step, late)
        losses = self.backward(batch, coverage=step >= self.settings.coverage_from * steps)
        norm = self.accelerator.clip_grad_norm_(
            self.model.parameters(), self.settings.clip or math.inf
        )
        if not math.isfinite(norm):
            raise KeygistError(f"training diverged at step {step}: lower `learning_rate`")
        rate = learning_rate(self.settings, self.progress, steps, self._per_epoch)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["boost"]
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.progress.step += 1
        if self.settings.max_norm and self.progress.step % self._per_epoch == 0:
            limit_embeddings(self.model, self.settings.max_norm)
        return {**losses, "learning_rate": rate}

    def backward(self, batch: Arrays, coverage: bool = True) -> dict[str, float]:
        """`batch` is this process's share, and may be empty. The figures are of the whole."""
        self.model.train()
        [units] = self.team.total(self.model.units(batch) if batch else 0)
        if self.settings.average == "example":
            real = batch.get("target", np.zeros((0, 0))) != PAD
            lengths = real.sum(-1, keepdims=True)
            [examples] = self.team.total(int((lengths > 0).sum()))
            weight = real / lengths.clip(min=1) * (units / examples)
            batch = batch and batch | {"weight": weight.astype("float32")}
        totals: dict[str, float] = {}
        for part in _parts(batch, self.settings.accumulate) if batch else ():
            terms = self._forward(self._tensors(part))
            counted = [term for name, term in terms.items() if coverage or name != "coverage"]
            self.accelerator.backward(torch.stack(counted).sum() / units)
            for name, term in terms.items():
                totals[name] = totals.get(name, 0.0) + term.item() / units
        self.team.add_gradients(self.model.parameters())
        return self.team.named_totals(totals)

    @torch.no_grad()
    def dev_loss(self, batches: BatchSource) -> float:
        self.model.eval()
        loss = units = 0.0
        for batch in islice(batches.plain(), self.team.rank, None, self.team.size):
            loss += self.model.dev_loss(self._tensors(batch)).item()
            units += self.model.units(batch)
        loss, units = self.team.total(loss, units)
        return loss / units

    def keep_if_best(self, loss: float) -> None:
        progress = self.progress
        progress.rises += progress.last_loss is not None and loss > progress.last_loss
        progress.last_loss = loss
        if progress.best_loss is None or loss < progress.best_loss:
            progress.best_loss, progress.best_step, progress.stale = loss, progress.step, 0
            self.best = {
                name: value.cpu().clone() for name, value in self.model.state_dict().items()
            }
        else:
            progress.stale += 1

    def save(self, path: Path) -> None:
        if self.team.leads:
            save_checkpoint(path, self.progress, self.model, self.best, self.optimizer)

    def restore(self, path: Path) -> None:
        self.progress, self.best = load_checkpoint(path, self.model, self.optimizer)

    def _tensors(self, batch: Arrays) -> Tensors:
        device = self.accelerator.device
        return {name: torch.from_numpy(array).to(device) for name, array in batch.items()}


def _parts(batch: Arrays, count: int) -> list[Arrays]:
    if count == 1:
        return [batch]
    rows = len(batch["target"])
    size = -(-rows // count)
    return [
        {n: a[start : start + size] for n, a in batch.items()} for start in range(0, rows, size)
    ]
