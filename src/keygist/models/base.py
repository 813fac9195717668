"""What the trainer and the export need of a network."""

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.batch import Arrays
from keygist.features.vocabulary import PAD, START, UNKNOWN, Vocabulary
from keygist.layers.decoders import Tensors
from keygist.layers.encoders import SequenceDropout
from keygist.layers.heads import Prediction, target_log_probs


class Network(nn.Module, ABC):
    @abstractmethod
    def forward(self, batch: Tensors) -> Tensors:
        """The loss terms, each summed over the batch; "nll" is the main one."""

    @abstractmethod
    def units(self, batch: Arrays) -> int:
        """What the batch's losses are divided by."""

    def dev_loss(self, batch: Tensors) -> Tensor:
        return self(batch)["nll"]

    def lesson(self, batch: Arrays, step: int, late: bool) -> Arrays:
        """What a model with a schedule of its own trains on; `late` is past `predicted_from`."""
        return batch


class Scorer(Network):
    """Scores the rows of a document's tables; see features.tables."""

    @abstractmethod
    def score(self, batch: Tensors) -> Tensors:
        """Logits, by the name of their table."""

    def units(self, batch: Arrays) -> int:
        return next(len(column) for name, column in batch.items() if name.startswith("document."))


class Generator(Network):
    """One embedding table serves the source, the target and the output layer."""

    # The arrays that `encode` reads; see features.batch.
    inputs: ClassVar[tuple[str, ...]] = ("source",)
    smoothing = 0.0  # of the labels, in training

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(vocabulary), settings.embedding)
        nn.init.normal_(self.embedding.weight, std=settings.embedding**-0.5)
        # Ids go by frequency, so Zipf's law is a good first guess.
        self.output_bias = nn.Parameter(-torch.arange(8.0, vocabulary.writable + 8).log())
        self.dropout = SequenceDropout(settings.dropout)
        self.writable = vocabulary.writable
        self.input_scale = settings.embedding**0.5

    @abstractmethod
    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        """The memory, each tensor [B, ...], and the first state, each tensor [B, 1, ...]."""

    @abstractmethod
    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        """Read tokens and budget ids, both [B, K, T]; predict what follows each token."""

    def penalty(self, batch: Tensors, memory: Tensors, prediction: Prediction) -> dict[str, Tensor]:
        """Further loss terms by name, each summed over the batch."""
        return {}

    def known(self, tokens: Tensor) -> Tensor:
        """Extended ids become the unknown token before any look-up."""
        return tokens.masked_fill(tokens >= self.embedding.num_embeddings, UNKNOWN)

    def embed(self, tokens: Tensor) -> Tensor:
        return self.embedding(self.known(tokens))

    def source_words(self, source: Tensor) -> Tensor:
        """An encoder's input: [B, n] -> [B, n, e]."""
        return self.dropout(self.embed(source) * self.input_scale)

    def output_table(self) -> Tensor:
        """[V, e]"""
        return self.embedding.weight[: self.writable]

    def units(self, batch: Arrays) -> int:
        return int((batch["target"] != PAD).sum())

    def forward(self, batch: Tensors) -> Tensors:
        log_probs, memory, prediction = self.read_targets(batch)
        return {"nll": -token_sum(log_probs, batch), **self.penalty(batch, memory, prediction)}

    def read_targets(self, batch: Tensors) -> tuple[Tensor, Tensors, Prediction]:
        """The log-probability of each real target token, flat, and what it was worked out from.

        `target` ends in END. It is [B, T], or [B, K, T] where K targets share a source.
        """
        target = batch["target"].view(len(batch["target"]), -1, batch["target"].shape[-1])
        previous = torch.cat([torch.full_like(target[..., :1], START), target[..., :-1]], -1)
        memory, state = self.encode(batch)
        state = {
            name: first.expand(-1, target.shape[1], *first.shape[2:])
            for name, first in state.items()
        }
        prediction, _ = self.decode(memory, state, previous, batch["budget"].view_as(target))
        log_probs = target_log_probs(
            prediction,
            self.output_table(),
            self.output_bias,
            batch["source"],
            target.flatten(1),
            self.smoothing * self.training,
        )
        return log_probs, memory, prediction


def token_sum(losses: Tensor, batch: Tensors) -> Tensor:
    """Of a loss for each real target token, weighted if the batch has a `weight` [B, T]."""
    return (losses * batch["weight"][real(batch["target"])] if "weight" in batch else losses).sum()


def real(tokens: Tensor) -> Tensor:
    return tokens != PAD
