"""Steps a saved model in PyTorch. Its memory and state stay on the device between steps."""

import copy
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import torch

from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.layers.decoders import Tensors
from keygist.models import build_network
from keygist.models.base import Generator
from keygist.runtime.folder import read_weights
from keygist.runtime.model import Model
from keygist.runtime.onnx_engine import GraphDecoding, OnnxEngine
from keygist.runtime.scoring_model import ScoringModel
from keygist.runtime.writing_model import WritingModel
from keygist.search.protocol import Floats, Ints
from keygist.torch_engine import graphs

_KEPT = ("memory.", "state.", "next.")


@lru_cache(maxsize=8)
def moved(model: Model, device: str) -> Model:
    """The same model with a PyTorch engine. A scorer is too small to gain, and stays as it is."""
    check_device(device)
    if isinstance(model, ScoringModel):
        return model
    if not (isinstance(model, WritingModel) and isinstance(model.engine, OnnxEngine)):
        raise KeygistError("a pretrained model runs on the CPU only: drop --device")
    network = build_network(model.blueprint, read_weights(model.engine.folder))
    assert isinstance(network, Generator)
    twin = copy.copy(model)
    twin.engine = TorchEngine(network, model.blueprint.config.network.guide, device)
    return twin


def check_device(device: str) -> None:
    if device != "cpu" and not (device == "cuda" and torch.cuda.is_available()):
        raise KeygistError(f"device {device!r} is not available here: use cpu")


class TorchEngine:
    """Holds no state between calls, so threads may share it."""

    def __init__(self, network: Generator, guide: bool, device: str) -> None:
        self._network, self._device = network.to(device).eval(), device
        self._step = partial(self._run, partial(graphs.step, int8=False))
        self._value = partial(self._run, graphs.value) if guide else None
        self.inputs = list(network.inputs)

    def start(self, sources: Arrays) -> TorchDecoding:
        columns = self._network.writable + sources["source"].shape[1]
        return TorchDecoding(self._step, self._value, self._run(graphs.start, sources), columns)

    @torch.inference_mode()
    def _run(self, function: Callable[[Any, Tensors], Tensors], arrays: Arrays) -> dict[str, Any]:
        # `top` is a size, which PyTorch would fetch back from the device.
        inputs = {
            name: torch.as_tensor(array, device=None if name == "top" else self._device)
            for name, array in arrays.items()
        }
        return {
            name: tensor if name.startswith(_KEPT) else tensor.numpy(force=True)
            for name, tensor in function(self._network, inputs).items()
        }


class TorchDecoding(GraphDecoding):
    def source_weights(self) -> dict[str, Floats]:
        found: dict[str, Any] = super().source_weights()
        return {name: tensor.numpy(force=True) for name, tensor in found.items()}

    def reorder(self, documents: Ints, parents: Ints) -> None:
        device = self._memory["memory.source"].device
        indices: Any = (torch.as_tensor(each, device=device) for each in (documents, parents))
        super().reorder(*indices)
