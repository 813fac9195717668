"""The four features of ABS+ (Rush, Chopra and Weston 2015) that compare output and source.

For a next token: it is in the source; with the last token it makes a source bigram; with the last
two, a source trigram; and the source has it before the last token, a reordering.
"""

from collections.abc import Sequence

import numpy as np

from keygist.config import SearchSettings
from keygist.features.batch import pad
from keygist.features.vocabulary import END, PAD, START
from keygist.search.draft import Draft
from keygist.search.protocol import Bias, Floats, Ints

_NEVER = -1e4


class Overlap:
    """Of a batch. Extended ids stand for the words themselves; no source has the unknown id."""

    def __init__(self, sources: Sequence[Sequence[int]]) -> None:
        self._sources = pad(sources)  # [B, n]
        self._ids = pad([[END, *dict.fromkeys(source)] for source in sources])  # [B, S]
        same = self._sources[:, :, None] == self._ids[:, None]
        self._places = (same & (self._ids[:, None] > END)).astype(np.float32)  # [B, n, S]

    def bias(self, documents: Ints, drafts: list[list[Draft]], settings: SearchSettings) -> Bias:
        tails = [[((d.parent or d).token, d.token) for d in row] for row in drafts]
        features = self._features(documents, np.array(tails))
        amounts = np.array(settings.overlap, np.float32) @ features
        ids = np.broadcast_to(self._ids[documents, None], amounts.shape)
        if settings.source_only:  # or how far a row is padded would decide what is offered
            amounts[ids == PAD] = _NEVER
        return Bias(ids, amounts, settings.source_only)

    def sums(self, document: int, tokens: Sequence[int]) -> Floats:
        """Each feature's total over an output: [4]."""
        written = np.array([START, START, *tokens])
        tails = np.column_stack([written[:-2], written[1:-1]])
        [features] = self._features(np.array([document]), tails[None])
        chosen = written[2:, None] == self._ids[document]  # [T, S]
        sums: Floats = (features * chosen[:, None]).sum((0, 2))
        return sums

    def _features(self, documents: Ints, tails: Ints) -> Floats:
        """The last two tokens [B, K, 2] -> [B, K, 4, S]."""
        matches = tails[..., None] == self._sources[documents, None, None]  # [B, K, 2, n]
        before, last = matches[:, :, 0], matches[:, :, 1]
        found = np.zeros((*last.shape[:2], 4, last.shape[2]), np.float32)
        found[:, :, 0] = 1
        found[:, :, 1, 1:] = last[..., :-1]
        found[:, :, 2, 2:] = last[..., 1:-1] & before[..., :-2]
        found[:, :, 3] = last.cumsum(-1) < last.sum(-1, keepdims=True)
        features: Floats = np.minimum(found @ self._places[documents, None], 1)
        return features
