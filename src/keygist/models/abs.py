"""ABS (Rush, Chopra and Weston 2015): a feed-forward language model, and an encoder term."""

from functools import reduce

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.vocabulary import START, Vocabulary
from keygist.layers.attention import padding_bias
from keygist.layers.decoders import Tensors
from keygist.layers.encoders import PoolingEncoder, masked_mean, neighbours
from keygist.layers.heads import Prediction
from keygist.models.base import Generator, real


class ABS(Generator):
    """The common embedding table is the paper's F."""

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width, self.settings = settings.embedding, settings.hidden, settings
        self.language = _History(vocabulary, settings, width)  # E and U
        self.output = nn.Linear(width, embedding)  # V
        if settings.encoder == "attention":
            self.query = _History(vocabulary, settings, embedding)  # G and P
        if settings.encoder == "convolution":
            self.encoder = PoolingEncoder(embedding, width, settings.encoder_layers, settings.reach)
        if settings.encoder != "none":
            encoded = width if settings.encoder == "convolution" else embedding
            self.from_source = nn.Linear(encoded, embedding, bias=False)  # W

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        source, kind, reach = batch["source"], self.settings.encoder, self.settings.reach
        mask = real(source)
        words = self.source_words(source) * mask[..., None]  # [B, n, e]
        memory = {"padding": padding_bias(mask)}
        if kind == "attention":
            smoothed = reduce(torch.add, neighbours(words, reach)) / (2 * reach + 1)
            memory |= {"words": words, "values": self.from_source(smoothed)}
        elif kind != "none":
            encoded = masked_mean(words, mask) if kind == "bag" else self.encoder(words, mask)
            memory["term"] = self.from_source(encoded)  # [B, 1, e]
        history = torch.full_like(source[:, None, :1], START).repeat(1, 1, self.settings.history)
        return memory, {"history": history}

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        size = self.settings.history
        written = torch.cat([state["history"], self.known(tokens)], 2)  # [B, K, C + T]
        ends = [*range(1 - size, 0), None]
        windows = torch.stack([written[..., i + 1 : end] for i, end in enumerate(ends)], -1)
        windows = windows.flatten(1, 2)  # y_c: [B, Q, C]
        features = self.output(self.dropout(self.language(windows).tanh()))
        if self.settings.encoder == "attention":
            scores = self.query(windows) @ memory["words"].transpose(1, 2) / self.input_scale
            attention = (scores.float() + memory["padding"]).softmax(-1)
            features = features + attention @ memory["values"]
        else:
            attention = (torch.zeros_like(features[..., :1]) + memory["padding"]).softmax(-1)
            features = features + memory.get("term", 0)
        return Prediction(features, attention), {"history": written[..., -size:]}


class _History(nn.Module):
    """A linear map of the last C tokens' embeddings: [B, Q, C] -> [B, Q, width]."""

    def __init__(self, vocabulary: Vocabulary, settings: NetworkSettings, width: int) -> None:
        super().__init__()
        self.scale = settings.embedding**0.5
        self.embedding = nn.Embedding(len(vocabulary), settings.embedding)
        nn.init.normal_(self.embedding.weight, std=1 / self.scale)
        self.linear = nn.Linear(settings.history * settings.embedding, width)

    def forward(self, windows: Tensor) -> Tensor:
        return self.linear(self.embedding(windows).flatten(2) * self.scale)
