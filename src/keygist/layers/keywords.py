"""Keywords, from marks on the source to a sequence of their own."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from keygist.features.source import INSIDE_WORD, PLACE
from keygist.features.vocabulary import PAD
from keygist.layers.decoders import Tensors
from keygist.layers.encoders import BiRNN

MOST_TOKENS = 32  # m: ten Chinese words fit


class KeywordList(NamedTuple):
    """Each keyword once, in source order."""

    places: Tensor  # [B, m, n]: one-hot; all zeros past the list's end

    @property
    def mask(self) -> Tensor:
        """[B, m]"""
        return self.places.sum(-1) > 0

    @property
    def present(self) -> Tensor:
        """[B, 1, 1]: 0 for an empty list, else 1."""
        return self.places[:, :1].sum(-1, keepdim=True)

    def read(self, encoder: BiRNN, words: Tensor) -> tuple[Tensor, Tensor]:
        """The source's words [B, n, e] -> states [B, m, d] and summary [B, d]; zeros if empty."""
        states, summary = encoder(self.places @ words, self.mask)
        return states * self.present, summary * self.present[:, 0]


def list_keywords(batch: Tensors, marks: Tensor, training: bool) -> KeywordList:
    """marks [B, n]. Outside training the user's focus is added, and is the last to be cut."""
    source = batch["source"]
    focus = batch["focus"] > (1 if training else 0)
    # With its word's hash, a character that two keywords share is kept in both.
    keys = source * 2**32 + batch["traits"][..., 0]
    positions = torch.arange(source.shape[1], device=source.device)
    twins = (keys[:, :, None] == keys[:, None]) & (positions < positions[:, None])  # [B, n, n]
    marks = (marks | focus) & (source != PAD)
    first = marks & ((twins & marks[:, None]).float().sum(-1) == 0)
    room = MOST_TOKENS - (first & focus).long().sum(1, keepdim=True)
    kept = (first & (focus | ((first & ~focus).long().cumsum(1) <= room))).long()
    # Shorter lists train faster; the exported graph needs one length.
    length = max(1, min(MOST_TOKENS, int(kept.sum(1).max()))) if training else MOST_TOKENS
    slots = torch.arange(1, length + 1, device=source.device)[:, None]
    return KeywordList(((kept.cumsum(1) * kept)[:, None] == slots).float())


def word_means(values: Tensor, batch: Tensors) -> Tensor:
    """values [B, n], averaged over each word's tokens, so that no word is tagged in part."""
    words = (batch["traits"][..., PLACE] < INSIDE_WORD).long().cumsum(1)
    same = (words[:, :, None] == words[:, None]).float()  # [B, n, n]
    return (same * values[:, None]).sum(-1) / same.sum(-1)


def tagger_loss(tags: Tensor, batch: Tensors) -> Tensor:
    """Logits [B, n] against the source words that the reference repeats."""
    mask = batch["source"] != PAD
    return functional.binary_cross_entropy_with_logits(
        tags[mask].float(), batch["keywords"][mask], reduction="sum"
    )
