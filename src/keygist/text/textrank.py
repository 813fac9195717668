"""TextRank keywords (Mihalcea and Tarau 2004)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from keygist.text.stopwords import is_content
from keygist.text.words import MARK, SPACED, TERM, Word, split_words

_DAMPING, _TOLERANCE = 0.85, 1e-4
_CHINESE_TAGS = ("n", "v", "a", "j", "l", "i", "x")  # nouns, verbs, adjectives and the unlisted


class Keyword(NamedTuple):
    text: str  # as at its first place in the source
    score: float
    start: int
    end: int


def textrank(text: str, top: int = 10, window: int = 2, terms: Iterable[str] = ()) -> list[Keyword]:
    """Best first; ties go to the earlier word. Words are joined if `window` candidates in a row
    hold both and no punctuation parts them.
    """
    nodes: dict[str, int] = {}
    firsts: list[Word] = []
    edges: set[tuple[int, int]] = set()
    clause: list[int] = []
    for word in split_words(text, terms):
        if word.tag == MARK:
            clause = []
        elif _is_candidate(word):
            node = nodes.setdefault(word.text, len(nodes))
            if node == len(firsts):
                firsts.append(word)
            clause = [*clause, node][-window:]
            edges.update((min(node, other), max(node, other)) for other in clause if other != node)
    scores = rank(len(nodes), sorted(edges))
    best = sorted(zip(firsts, scores, strict=True), key=lambda item: -round(item[1], 9))[:top]
    return [
        Keyword(text[word.start : word.end], score, word.start, word.end) for word, score in best
    ]


def rank(count: int, edges: Sequence[tuple[int, int]]) -> list[float]:
    """PageRank on an undirected graph, from scores of 1."""
    pairs = np.array(edges, np.int64).reshape(-1, 2)
    sources, targets = np.concatenate([pairs, pairs[:, ::-1]]).T
    shares = 1 / np.bincount(sources, minlength=count)[sources]
    scores, change = np.ones(count), 1.0
    while change >= _TOLERANCE:
        updated = 1 - _DAMPING + _DAMPING * np.bincount(targets, scores[sources] * shares, count)
        scores, change = updated, np.abs(updated - scores).max(initial=0)
    return [float(score) for score in scores]


def _is_candidate(word: Word) -> bool:
    if word.tag == TERM:
        return True
    open_class = word.tag == SPACED or word.tag.startswith(_CHINESE_TAGS)
    return (
        open_class and len(word.text) > 1 and is_content(word) and any(map(str.isalpha, word.text))
    )
