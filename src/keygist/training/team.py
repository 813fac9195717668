"""The processes that train one model together, as `torchrun` or `accelerate launch` start them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

import torch
from accelerate import PartialState
from torch import Tensor, distributed

_LONGEST_WAIT = timedelta(days=2)  # the others wait while the first tokenises the corpus


@dataclass(frozen=True)
class Team:
    """Each process takes a share of every batch, and all of them make the same update."""

    rank: int = 0
    size: int = 1
    device: str = "cpu"
    joined: bool = False  # if not, nothing is exchanged

    @classmethod
    def join(cls, device: str) -> Team:
        PartialState._reset_state()  # or it keeps the first device for the whole process
        state = PartialState(cpu=device == "cpu", timeout=_LONGEST_WAIT)
        return cls(state.process_index, state.num_processes, device, state.num_processes > 1)

    @property
    def leads(self) -> bool:
        """Only the first process writes files."""
        return self.rank == 0

    @property
    def share(self) -> slice:
        return slice(self.rank, None, self.size)

    def total(self, *numbers: float) -> Sequence[float]:
        """Each number summed over the processes, all of which must call this."""
        if not self.joined:
            return numbers
        sums = torch.tensor(numbers, dtype=torch.float64, device=self.device)
        distributed.all_reduce(sums)
        return sums.tolist()

    def named_totals(self, numbers: dict[str, float]) -> dict[str, float]:
        if not self.joined:
            return numbers
        everyone: list[dict[str, float]] = [{}] * self.size
        distributed.all_gather_object(everyone, numbers)
        return {name: sum(each.get(name, 0) for each in everyone) for name in everyone[0]}

    def wait(self) -> None:
        self.total(0)

    def add_gradients(self, weights: Iterable[Tensor]) -> None:
        """A weight that no process used keeps no gradient, so the optimiser passes over it."""
        if not self.joined:
            return
        weights = list(weights)
        users = self.total(*(weight.grad is not None for weight in weights))
        used = [weight for weight, count in zip(weights, users, strict=True) if count]
        flat = torch.cat(
            [(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in used]
        )
        distributed.all_reduce(flat)
        for weight, gradient in zip(used, flat.split([w.numel() for w in used]), strict=True):
            weight.grad = gradient.view_as(weight)
