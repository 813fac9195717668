"""CopyNet (Gu, Lu, Li and Li 2016): generating and copying compete in one softmax."""

from functools import partial

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import Attention, padding_bias, selective_read
from keygist.layers.decoders import Tensors, unroll
from keygist.layers.encoders import BiRNN
from keygist.layers.heads import Prediction, joint_softmax
from keygist.models.base import Generator, real


class CopyNet(Generator):
    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width = settings.embedding, settings.hidden
        self.encoder = BiRNN(embedding, width, settings.encoder_layers, nn.GRU)
        self.bridge = nn.Linear(width, width)
        self.attention = Attention("additive", width, width)
        self.reread = nn.Linear(width, embedding, bias=False) if settings.selective_read else None
        self.cell = nn.GRUCell(embedding * (1 + settings.selective_read) + width, width)
        # The paper scores from s_t alone; its code from [s_t; c_t; e(y_(t-1))].
        self.as_paper = settings.copy_score == "paper"
        seen = width if self.as_paper else 2 * width + embedding
        self.copy = nn.Linear(seen, width)
        self.output = nn.Linear(seen, embedding)

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        source = batch["source"]
        states, summary = self.encoder(self.source_words(source), real(source))
        padding = padding_bias(real(source))
        memory = {"states": states, "keys": self.attention.keys(states), "padding": padding}
        if self.as_paper:
            memory["copy_keys"] = self.copy(states).tanh()
        state = {"hidden": self.bridge(summary).tanh()[:, None], "copy_scores": padding}
        return memory | {"source": source}, state

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        words = self.embed(tokens) * self.input_scale
        matches = tokens[..., None] == memory["source"][:, None, None]  # [B, K, T, n]
        (seen, attention, scores), after = unroll(
            partial(self._step, memory), state, words, matches
        )
        return joint_softmax(self.output(self.dropout(seen)), attention, scores), after

    def _step(
        self, memory: Tensors, state: Tensors, word: Tensor, matches: Tensor
    ) -> tuple[list[Tensor], Tensors]:
        before, states = state["hidden"], memory["states"]  # s_(t-1): [B, K, d]
        attention = (self.attention(before, memory["keys"]) + memory["padding"]).softmax(-1)
        context = attention @ states
        inputs = [word, context]
        if self.reread:
            inputs.append(self.reread(selective_read(state["copy_scores"], matches) @ states))
        hidden = self.cell(torch.cat(inputs, -1).flatten(0, 1), before.flatten(0, 1))
        hidden = hidden.view_as(before)
        if self.as_paper:
            seen, query, keys = hidden, hidden, memory["copy_keys"]
        else:
            seen = torch.cat([hidden, context, word], -1)
            query, keys = self.copy(seen), states
        scores = (query @ keys.transpose(1, 2)).float() + memory["padding"]  # psi_c
        return [seen, attention, scores], {"hidden": hidden, "copy_scores": scores}
