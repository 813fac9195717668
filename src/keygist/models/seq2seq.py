"""The attention baseline: a BiLSTM encoder and an LSTM decoder (Bahdanau 2015, Luong 2015)."""

from functools import partial

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import Attention, coverage_loss, padding_bias, selu_network
from keygist.layers.decoders import LSTMDecoder, Tensors, unroll
from keygist.layers.encoders import BiRNN
from keygist.layers.heads import Prediction
from keygist.models.base import Generator, real, token_sum


class Seq2Seq(Generator):
    joined_parts = 2  # [s_t; c_t]

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width, feeding = settings.embedding, settings.hidden, settings.input_feeding
        self.encoder = BiRNN(embedding, width, settings.encoder_layers)
        self.decoder = LSTMDecoder(embedding, width, settings.decoder_layers)
        # As in See's code, a decoder that is fed its context asks with its cell too.
        query_width = width * (1 + feeding * settings.decoder_layers)
        self.attention = Attention(settings.attention, width, query_width)
        readout = selu_network if settings.readout == "selu" else nn.Linear
        self.output = readout(self.joined_parts * width, embedding)
        self.coverage = nn.Parameter(torch.zeros(width)) if settings.coverage else None
        self.feed = nn.Linear(embedding + width, embedding) if feeding else None

    def read_source(self, batch: Tensors) -> tuple[Tensors, Tensor]:
        """The memory, with `states` [B, n, d]; and the summary vector."""
        states, summary = self.encoder(self.source_words(batch["source"]), real(batch["source"]))
        return {"states": states}, summary

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        memory, summary = self.read_source(batch)
        memory["padding"] = padding_bias(real(batch["source"]))
        if self.attention.kind == "additive":
            memory["keys"] = self.attention.keys(memory["states"])
        state = self.decoder.start(summary)
        if self.coverage is not None:
            state["coverage"] = torch.zeros_like(memory["padding"])  # [B, 1, n]
        if self.feed:
            state["context"] = torch.zeros_like(summary[:, None])
        return memory, state

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        words = self.embed(tokens) * self.input_scale  # [B, K, T, e]
        if self.feed:
            outputs, after = unroll(partial(self._fed_step, self.feed, memory), state, words)
            words, hidden, attention, context = outputs
        else:
            hidden, after = self.decoder(words, state)  # s_t: [B, Q, d]
            attend = partial(self._attend, memory)
            if self.coverage is None:
                [attention], _ = attend(state, hidden)
            else:
                [attention], covered = unroll(attend, state, hidden.view(*tokens.shape, -1))
                after |= covered
            words, context = words.flatten(1, 2), attention @ memory["states"]
        joined = self.join(memory, hidden, context)
        features = self.output(self.dropout(joined))
        return Prediction(features, attention, self.switch(joined, words)), after | self.tally(
            state, hidden, tokens
        )

    def _attend(
        self, memory: Tensors, state: Tensors, query: Tensor
    ) -> tuple[list[Tensor], Tensors]:
        """alpha_t, and cov_(t+1) if it is kept."""
        extra = None if self.coverage is None else state["coverage"][..., None] * self.coverage
        scores = self.attention(query, memory.get("keys", memory["states"]), extra)
        attention = (scores + memory["padding"]).softmax(-1)
        return [attention], {} if extra is None else {"coverage": state["coverage"] + attention}

    def _fed_step(
        self, feed: nn.Linear, memory: Tensors, state: Tensors, word: Tensor
    ) -> tuple[list[Tensor], Tensors]:
        word = feed(torch.cat([word, state["context"]], -1))  # x_t
        hidden, after = self.decoder(word[:, :, None], state)
        [attention], covered = self._attend(memory, state, torch.cat([hidden, after["cell"]], -1))
        context = attention @ memory["states"]
        return [word, hidden, attention, context], after | covered | {"context": context}

    def join(self, memory: Tensors, hidden: Tensor, context: Tensor) -> Tensor:
        return torch.cat([hidden, context], -1)

    def switch(self, joined: Tensor, words: Tensor) -> Tensor | None:
        return None

    def tally(self, state: Tensors, hidden: Tensor, tokens: Tensor) -> Tensors:
        """More state, for a subclass that keeps track of s_t."""
        return {}

    def penalty(self, batch: Tensors, memory: Tensors, prediction: Prediction) -> dict[str, Tensor]:
        if self.coverage is None:
            return {}
        losses = coverage_loss(prediction.attention)[real(batch["target"])]
        return {"coverage": token_sum(losses, batch)}
