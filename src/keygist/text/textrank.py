"""TextRank on words (Mihalcea and Tarau 2004)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keygist.text.stopwords import STOPWORDS
from keygist.text.words import MARK, SPACED, TERM, Word

_DAMPING, _TOLERANCE = 0.85, 1e-4
_CHINESE_TAGS = ("n", "v", "a", "j", "l", "i", "x")  # nouns, verbs, adjectives and the unlisted


@lru_cache(maxsize=1 << 15)
def is_vertex(word: str, tag: str) -> bool:
    if tag == TERM:
        return True
    open_class = tag == SPACED or tag.startswith(_CHINESE_TAGS)
    return open_class and len(word) > 1 and word not in STOPWORDS and any(map(str.isalpha, word))


def best_words(words: Sequence[Word], count: int) -> set[str]:
    """Ties go to the first."""
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(word.text, len(numbers)) for word in words])
    vertices = np.array([is_vertex(word.text, word.tag) for word in words])
    scores = textrank(ids, vertices, np.array([word.tag == MARK for word in words]))
    candidates, texts = np.flatnonzero(np.bincount(ids[vertices])), list(numbers)
    best = candidates[np.argsort(-scores[candidates].round(6), kind="stable")[:count]]
    return {texts[number] for number in best.tolist()}


def textrank(
    words: NDArray[np.int64],
    vertices: NDArray[np.bool_],
    marks: NDArray[np.bool_],
    rounds: int = 200,
) -> NDArray[np.float64]:
    """A score for each word number in `words`. Two vertices are joined when no mark and no other
    vertex stands between them.
    """
    count = int(words.max()) + 1
    nodes, clauses = words[vertices], marks.cumsum()[vertices]
    joined = (clauses[1:] == clauses[:-1]) & (nodes[1:] != nodes[:-1])
    left, right = nodes[:-1][joined], nodes[1:][joined]
    edges = np.sort(np.minimum(left, right) * count + np.maximum(left, right))
    edges = edges[np.diff(edges, prepend=-1) > 0]
    return rank(count, edges // count, edges % count, rounds)


def rank(
    count: int, left: NDArray[np.int64], right: NDArray[np.int64], rounds: int = 200
) -> NDArray[np.float64]:
    """PageRank on an undirected graph, from scores of 1."""
    sources, targets = np.concatenate([left, right]), np.concatenate([right, left])
    shares = _DAMPING / np.bincount(sources, minlength=count)[sources]
    scores: NDArray[Any] = np.ones(count)
    for done in range(1, rounds + 1):
        before = scores
        scores = np.bincount(targets, scores[sources] * shares, count) + (1 - _DAMPING)
        if done % 8 == 0 and np.abs(scores - before).max() < _TOLERANCE:  # checks cost as much
            break
    return scores
