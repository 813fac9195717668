"""Tokens for scoring: rouge-score's for English, and one for each Han character."""

import re
from functools import cache, lru_cache
from typing import Any

from keygist.text.script import HAN

Sentences = list[list[int]]

_OTHER = f"[^\\W\\da-z_²³¹¼-¾⅐-⅞{HAN}]"  # a letter outside ASCII
_TOKEN = re.compile(f"([{HAN}]|[^\\D0-9]+)|({_OTHER}*+([a-z0-9]+){_OTHER}*)|({_OTHER}{{2,}})")
_ASCII_SEPARATORS = bytes(b if chr(b).isalnum() or b == 10 else 32 for b in range(256))


@cache
def _porter() -> Any:
    # NLTK's variant of the algorithm is the one that rouge-score uses; Snowball's differs.
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer()


@lru_cache(maxsize=1 << 17)
def porter_stem(word: str) -> str:
    return str(_porter().stem(word)) if len(word) > 3 and word.isascii() else word


class Tokenizer(dict[str, int]):
    """Maps words to ids, equal where their stems are, working each out once."""

    def __init__(self, stem: bool) -> None:
        super().__init__()
        self._stem = stem
        self._roots: dict[str, int] = {}

    def __missing__(self, word: str) -> int:
        root = porter_stem(word) if self._stem else word
        self[word] = self._roots.setdefault(root, len(self._roots))
        return self[word]

    def pair(self, left: str, right: str) -> tuple[Sentences, Sentences]:
        """The ids of each line of two texts.

        rouge-score cuts words at accented letters and drops them. So do we, to agree with it,
        unless both texts accent the word: `café` is not `cafè`.
        """
        left, right = left.lower(), right.lower()
        plain = left.isascii() or right.isascii()
        accented = set() if plain else _accented(left) & _accented(right)
        return self._lines(left, accented), self._lines(right, accented)

    def _lines(self, text: str, accented: set[str]) -> Sentences:
        if text.isascii():
            lines = text.encode().translate(_ASCII_SEPARATORS).decode().split("\n")
            return [list(map(self.__getitem__, line.split())) for line in lines]
        return [
            [
                self[han or foreign or (word if core in accented else core)]
                for han, word, core, foreign in _TOKEN.findall(line)
            ]
            for line in text.split("\n")
        ]


def _accented(text: str) -> set[str]:
    return {core for _, word, core, _ in _TOKEN.findall(text) if word != core}
