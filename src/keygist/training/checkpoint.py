"""A run's state between steps, in one file that is replaced atomically."""

import os
from pathlib import Path

import msgspec
import safetensors
import safetensors.torch
from torch import nn
from torch.optim import Optimizer

from keygist.layers.decoders import Tensors
from keygist.runtime.folder import reading


class Progress(msgspec.Struct):
    """Batch order and dropout follow from `step`; the learning rate may also heed `rises`."""

    step: int = 0
    best_step: int = 0
    best_loss: float | None = None
    stale: int = 0  # evaluations since the best one
    last_loss: float | None = None
    rises: int = 0  # evaluations that were worse than the one before


def save_checkpoint(
    path: Path, progress: Progress, model: nn.Module, best: Tensors, optimizer: Optimizer
) -> None:
    tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
    tensors |= {f"best/{name}": value for name, value in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{key}": value for key, value in state.items()}
    metadata = {"progress": msgspec.json.encode(progress).decode()}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path, model: nn.Module, optimizer: Optimizer) -> tuple[Progress, Tensors]:
    """Restores the model and the optimiser; returns the progress and the best weights so far."""
    with reading(path), safetensors.safe_open(path, "pt") as file:
        names = file.keys()

        def part(prefix: str) -> Tensors:
            found = [name for name in names if name.startswith(prefix)]
            return {name.removeprefix(prefix): file.get_tensor(name).clone() for name in found}

        model.load_state_dict(part("model/"))
        state: dict[int, Tensors] = {}
        for name, value in part("optimizer/").items():
            index, key = name.split("/")
            state.setdefault(int(index), {})[key] = value
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
        return msgspec.json.decode(file.metadata()["progress"], type=Progress), part("best/")


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
