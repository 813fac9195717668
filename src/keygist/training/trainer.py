"""One update, one evaluation, and the state that they change."""

import math
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

from keygist.config import TrainingSettings
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.vocabulary import PAD
from keygist.layers.decoders import Tensors
from keygist.models.base import Generator
from keygist.training.batches import Batches
from keygist.training.checkpoint import Progress, load_checkpoint, save_checkpoint
from keygist.training.machine import has_fast_bf16, keep_freed_memory
from keygist.training.optimizer import make_optimizer, schedule


class Trainer:
    def __init__(self, model: Generator, settings: TrainingSettings, device: str = "cpu") -> None:
        keep_freed_memory()
        bf16 = settings.precision == "auto" and has_fast_bf16(device)
        # Accelerate keeps its first settings for the whole process unless it is told to forget.
        AcceleratorState._reset_state(reset_partial_state=True)
        self.accelerator = Accelerator(
            cpu=device == "cpu", mixed_precision="bf16" if bf16 else "no"
        )
        self.model, self.settings = model, settings
        self._forward = self.accelerator.prepare(model)
        self.optimizer = make_optimizer(model, settings)
        self.progress = Progress()
        self.best: Tensors = {}

    def update(self, batch: Arrays, steps: int) -> dict[str, float]:
        """Take step `progress.step` of `steps`; returns each loss term a target token."""
        step = self.progress.step
        torch.manual_seed(self.settings.seed * 1_000_003 + step)
        losses = self.backward(batch, coverage=step >= self.settings.coverage_from * steps)
        norm = self.accelerator.clip_grad_norm_(
            self.model.parameters(), self.settings.clip or math.inf
        )
        if not math.isfinite(norm):
            raise KeygistError(f"training diverged at step {step}: lower `learning_rate`")
        rate = self.settings.learning_rate * schedule(step, steps)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["boost"]
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.progress.step += 1
        return {**losses, "learning_rate": rate}

    def backward(self, batch: Arrays, coverage: bool = True) -> dict[str, float]:
        self.model.train()
        tokens = int((batch["target"] != PAD).sum())
        rows = len(batch["target"])
        size = -(-rows // self.settings.accumulate)
        totals: dict[str, float] = {}
        for start in range(0, rows, size):
            terms = self._losses(
                {name: array[start : start + size] for name, array in batch.items()}
            )
            counted = [term for name, term in terms.items() if coverage or name != "coverage"]
            self.accelerator.backward(torch.stack(counted).sum() / tokens)
            for name, term in terms.items():
                totals[name] = totals.get(name, 0.0) + term.item() / tokens
        return totals

    @torch.no_grad()
    def dev_loss(self, batches: Batches) -> float:
        self.model.eval()
        loss = tokens = 0.0
        for batch in batches.plain():
            loss += self._losses(batch)["nll"].item()
            tokens += int((batch["target"] != PAD).sum())
        return loss / tokens

    def keep_if_best(self, loss: float) -> None:
        progress = self.progress
        if progress.best_loss is None or loss < progress.best_loss:
            progress.best_loss, progress.best_step, progress.stale = loss, progress.step, 0
            self.best = {
                name: value.cpu().clone() for name, value in self.model.state_dict().items()
            }
        else:
            progress.stale += 1

    def save(self, path: Path) -> None:
        save_checkpoint(path, self.progress, self.model, self.best, self.optimizer)

    def restore(self, path: Path) -> None:
        self.progress, self.best = load_checkpoint(path, self.model, self.optimizer)

    def _losses(self, batch: Arrays) -> Tensors:
        device = self.accelerator.device
        tensors = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
        terms: Tensors = self._forward(tensors)
        return terms
