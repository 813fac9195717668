"""The key information guide network and its prediction guide (Li, Xu, Li and Gao 2018)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.layers.decoders import Tensors
from keygist.layers.encoders import BiRNN, masked_mean
from keygist.layers.guide import PredictionGuide
from keygist.layers.keywords import KeywordList, list_keywords
from keygist.models.base import real
from keygist.models.pointer import Pointer


class KeywordPointer(Pointer):
    """A pointer-generator that knows the source's TextRank keywords, and may have a guide."""

    inputs = ("source", "traits", "focus", "ranked")

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.guide = None
        if settings.guide:
            self.guide = PredictionGuide(settings.hidden, settings.guide_hidden)

    def keyword_vector(self, keywords: KeywordList, words: Tensor, state: Tensors) -> Tensor:
        """k, [B, 1, d]. With no keyword encoder, it is the decoder's mean state on reading them."""
        hidden, _ = self.decoder((keywords.places @ words)[:, None], state)
        return masked_mean(hidden, keywords.mask)

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        memory, state = super().encode(batch)
        keywords = list_keywords(batch, batch["ranked"] > 0, self.training)
        memory["keywords"] = keywords.places.sum(1)
        memory["k"] = self.keyword_vector(keywords, self.source_words(batch["source"]), state)
        if self.guide:
            mean = masked_mean(memory["states"], real(batch["source"]))
            memory["gist"] = torch.cat([mean, memory["k"]], -1)
            state |= {"total": torch.zeros_like(mean), "steps": torch.zeros_like(mean[..., :1])}
        return memory, state

    def tally(self, state: Tensors, hidden: Tensor, tokens: Tensor) -> Tensors:
        if not self.guide:
            return {}
        total = state["total"] + hidden.view(*tokens.shape, -1).sum(2)
        return {"total": total, "steps": state["steps"] + tokens.shape[2]}

    def appraise(self, memory: Tensors, state: Tensors, tokens: Tensor) -> Tensor:
        """log v of each hypothesis once it has also read its token: [B, K] -> [B, K]."""
        assert self.guide
        hidden, _ = self.decoder(self.embed(tokens[..., None]) * self.input_scale, state)
        mean = (state["total"] + hidden) / (state["steps"] + 1)
        return functional.logsigmoid(self.guide(mean, memory["gist"]))


class KIGN(KeywordPointer):
    """The keyword vector enters the attention, the output layer and the switch."""

    joined_parts = 3  # [s_t; c_t; k]

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.keyword_encoder = BiRNN(settings.embedding, settings.hidden, 1)
        self.keyword_attention = nn.Linear(settings.hidden, settings.hidden, bias=False)

    def keyword_vector(self, keywords: KeywordList, words: Tensor, state: Tensors) -> Tensor:
        return keywords.read(self.keyword_encoder, words)[1][:, None]

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        memory, state = super().encode(batch)
        # W_k k is the same at every step, so it joins W_h h_i.
        return memory | {"keys": memory["keys"] + self.keyword_attention(memory["k"])}, state

    def join(self, memory: Tensors, hidden: Tensor, context: Tensor) -> Tensor:
        return torch.cat([hidden, context, memory["k"].expand_as(hidden)], -1)
