"""The pointer-generator (See, Liu and Manning 2017): seq2seq with a switch that copies."""

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.models.seq2seq import Seq2Seq


class Pointer(Seq2Seq):
    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.generate = nn.Linear(self.joined_parts * settings.hidden + settings.embedding, 1)

    def switch(self, joined: Tensor, words: Tensor) -> Tensor:
        """The logit of p_gen = sigmoid(w_s s_t + w_c c_t + w_x x_t + b): [B, Q]."""
        return self.generate(torch.cat([joined, words], -1))[..., 0]
