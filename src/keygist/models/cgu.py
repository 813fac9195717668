"""Global encoding (Lin et al. 2018), alone and with a pointer (Wang, Tang and Gao 2020)."""

from torch import Tensor

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.layers.decoders import Tensors
from keygist.layers.gates import ConvolutionalGate
from keygist.models.base import real
from keygist.models.pointer import Pointer
from keygist.models.seq2seq import Seq2Seq


class CGU(Seq2Seq):
    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.gate = ConvolutionalGate(settings)

    def read_source(self, batch: Tensors) -> tuple[Tensors, Tensor]:
        memory, summary = super().read_source(batch)
        gate = self.gate(memory["states"], real(batch["source"]))
        return {"states": memory["states"] * gate, "gate": gate.mean(-1)}, summary


class CGUPointer(CGU, Pointer):
    """The switch copies by the attention over the gated states."""
