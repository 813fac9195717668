"""Tokens for scoring: rouge-score's for English, and one for each Han character."""

import re
from functools import cache
from typing import Any

from keygist.text.script import HAN

_OTHER = f"[^\\W\\da-z_²³¹¼-¾⅐-⅞{HAN}]"  # a letter outside ASCII
# rouge-score cuts a word at each such letter and drops the letter. The cuts are kept, so that
# scores agree, but so is the letter: `café` is not `cafè`.
_TOKEN = re.compile(f"[{HAN}]|{_OTHER}*+[a-z0-9]+{_OTHER}*|{_OTHER}{{2,}}|[^\\D0-9]+")
_ASCII_SEPARATORS = bytes(b if chr(b).isalnum() or b == 10 else 32 for b in range(256))


@cache
def _porter() -> Any:
    # NLTK's variant of the algorithm is the one that rouge-score uses; Snowball's differs.
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer()


class Tokenizer(dict[str, int]):
    """Maps words to ids, equal where their stems are, working each out once."""

    def __init__(self, stem: bool) -> None:
        super().__init__()
        self._stem = stem
        self._roots: dict[str, int] = {}

    def __missing__(self, word: str) -> int:
        root = _porter().stem(word) if self._stem and len(word) > 3 and word.isascii() else word
        self[word] = self._roots.setdefault(root, len(self._roots))
        return self[word]

    def sentences(self, text: str) -> list[list[int]]:
        """The ids of each line."""
        text, lookup = text.lower(), self.__getitem__
        if text.isascii():
            lines = text.encode().translate(_ASCII_SEPARATORS).decode().split("\n")
            return [list(map(lookup, line.split())) for line in lines]
        return [list(map(lookup, _TOKEN.findall(line))) for line in text.split("\n")]
