"""Upper limits on length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from keygist.text.words import count_words

SENTENCE_ENDS = frozenset(".!?。")
_CHARS_A_WORD = {False: 6.0, True: 1.8}  # English, with its space; Chinese


@dataclass(frozen=True)
class Limit:
    unit: Literal["chars", "words", "sentences"]
    most: int

    def __str__(self) -> str:
        return f"{self.most} {self.unit}"

    def size(self, text: str, keys: Sequence[str]) -> int:
        if self.unit == "chars":
            return len(text)
        if self.unit == "words":
            return count_words(text)
        pairs = pairwise(keys)
        return 1 + sum(left in SENTENCE_ENDS and right[0].isalnum() for left, right in pairs)

    def chars_left(self, text: str, chinese: bool) -> float:
        """What a model with a length budget is told."""
        if self.unit == "chars":
            return self.most - len(text)
        if self.unit == "words":
            return (self.most - count_words(text)) * _CHARS_A_WORD[chinese]
        return math.inf
