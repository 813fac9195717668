"""Keeping a record's values whole."""

from itertools import combinations, pairwise

import numpy as np

from keygist.features.passage import Passage
from keygist.features.record import FROM_START
from keygist.search.draft import Draft, Rule
from keygist.text.stopwords import is_content
from keygist.text.words import SIGNS

_LONGEST_NAME = 12  # tokens; a longer value is a list or prose, which may be shortened


class NoSkips(Rule):
    """`Quill Lantern` is not written for `Quill & Lantern`, nor `3` for `-3`."""

    def __init__(self, passage: Passage) -> None:
        tokens = passage.tokens
        starts = np.flatnonzero(passage.structure["fields"][:, FROM_START] == 1).tolist()
        self._skips = {
            (left.key, right.key)
            for first, last in pairwise([*starts, len(tokens)])
            if 2 < last - first <= _LONGEST_NAME
            for left, right in combinations(tokens[first:last], 2)
            if is_content(left.word) and is_content(right.word)
        } - {(left.key, right.key) for left, right in pairwise(tokens)}
        keys = {token.key for token in tokens}
        self._unsigned = {key[1:] for key in keys if key[0] in SIGNS} - keys

    def allows(self, draft: Draft) -> bool:
        return draft.keys[-2:] not in self._skips and draft.keys[-1] not in self._unsigned
