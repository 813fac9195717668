"""The attention baseline: a BiLSTM encoder and an LSTM decoder (Bahdanau 2015, Luong 2015)."""

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import Attention, coverage_loss, padding_bias
from keygist.layers.decoders import LSTMDecoder, Tensors
from keygist.layers.encoders import BiRNN
from keygist.layers.heads import Prediction
from keygist.models.base import Generator, real


class Seq2Seq(Generator):
    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width = settings.embedding, settings.hidden
        self.input_scale = embedding**0.5
        self.encoder = BiRNN(embedding, width, settings.encoder_layers)
        self.decoder = LSTMDecoder(embedding, width)
        self.attention = Attention(settings.attention, width, width)
        self.output = nn.Linear(2 * width, embedding)
        self.coverage = nn.Parameter(torch.zeros(width)) if settings.coverage else None

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        mask = real(batch["source"])
        words = self.dropout(self.embed(batch["source"]) * self.input_scale)
        states, summary = self.encoder(words, mask)
        memory = {"states": states, "padding": padding_bias(mask)}
        if self.attention.kind == "additive":
            memory["keys"] = self.attention.keys(states)
        state = self.decoder.start(summary)
        if self.coverage is not None:
            state["coverage"] = torch.zeros_like(memory["padding"])  # [B, 1, n]
        return memory, state

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        words = self.embed(tokens) * self.input_scale
        hidden, after = self.decoder(words, state)  # s_t: [B, Q, d]
        keys = memory.get("keys", memory["states"])
        if self.coverage is None:
            attention = (self.attention(hidden, keys) + memory["padding"]).softmax(-1)
        else:
            covered, steps = state["coverage"], []  # cov_t: [B, K, n]
            for query in hidden.view(*tokens.shape, -1).unbind(2):
                scores = self.attention(query, keys, covered[..., None] * self.coverage)
                steps.append((scores + memory["padding"]).softmax(-1))
                covered = covered + steps[-1]
            attention, after["coverage"] = torch.stack(steps, 2).flatten(1, 2), covered
        joined = torch.cat([hidden, attention @ memory["states"]], -1)  # [s_t; c_t]
        features = self.output(self.dropout(joined))
        return Prediction(features, attention, self.switch(joined, words.flatten(1, 2))), after

    def switch(self, joined: Tensor, words: Tensor) -> Tensor | None:
        return None

    def penalty(self, batch: Tensors, memory: Tensors, prediction: Prediction) -> dict[str, Tensor]:
        if self.coverage is None:
            return {}
        return {"coverage": coverage_loss(prediction.attention)[real(batch["target"])].sum()}
