"""Training batches. Each depends on the seed and its step alone, which makes resuming exact."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from keygist.config import CLOSENESS_LEVELS
from keygist.features.batch import SOURCE_MULTIPLE, Arrays, pad, source_arrays
from keygist.features.controls import budget_ids
from keygist.features.vocabulary import END
from keygist.training import corpus as columns
from keygist.training.corpus import Array, Corpus

Rows = NDArray[np.int64]

_POOL = 100  # batches' worth of rows that are sorted by length together
# Of source and target lengths. Coarse ones save padding, yet leave a batch a mix of places to stop.
_GRAINS = (SOURCE_MULTIPLE, 12)
# How often each dial is shown, so that the model obeys it and also does without it.
_FOCUS_RATE, _BUDGET_RATE, _STYLE_RATE, _CLOSENESS_RATE = 0.3, 0.4, 0.5, 0.8
_FOCUS_COUNTS = (1, 1, 1, 2, 2, 3)
WHOLE = slice(None)


class BatchSource(Protocol):
    examples: int
    per_epoch: int

    def for_step(self, step: int, done: float = 0.0, share: slice = WHOLE) -> Arrays:
        """`share` of the step's rows, or {} if that is none. `done` of the steps came before."""

    def plain(self) -> Iterator[Arrays]: ...


class Batches:
    def __init__(self, corpus: Corpus, token_ids: Rows, size: int, seed: int) -> None:
        """`token_ids` maps the lexicon's ids to extended vocabulary ids."""
        self.corpus, self._token_ids, self._size, self._seed = corpus, token_ids, size, seed
        self.examples, self.per_epoch = len(corpus), -(-len(corpus) // size)
        self._closeness = np.sort(corpus.pairs[:, columns.CLOSENESS])
        self._lengths = (
            corpus.pairs[:, columns.SOURCE_LENGTH],
            corpus.pairs[:, columns.TARGET_LENGTH],
        )
        self._epoch: tuple[int, list[Rows]] = (-1, [])

    def for_step(self, step: int, done: float = 0.0, share: slice = WHOLE) -> Arrays:
        epoch, index = divmod(step, self.per_epoch)
        if self._epoch[0] != epoch:
            random = np.random.default_rng([self._seed, 0, epoch])
            self._epoch = (epoch, pooled_batches(*self._lengths, self._size, random))
        rows = self._epoch[1][index]
        # Every row has its own draws, so that it is the same in whichever share it falls.
        draws = np.random.default_rng([self._seed, 1, step]).random((11, len(rows)))
        return self._arrays(rows[share], draws[:, share]) if len(rows[share]) else {}

    def plain(self) -> Iterator[Arrays]:
        """Every row once, with no dial that would give its reference away."""
        for rows in _by_length(np.arange(len(self.corpus)), *self._lengths, self._size):
            yield self._arrays(rows, None)

    def _arrays(self, rows: Rows, draws: NDArray[np.float64] | None) -> Arrays:
        sources, targets = zip(*(self.corpus[row] for row in rows), strict=True)
        keywords = [source[:, columns.KEYWORD] for source in sources]
        focus = [np.zeros(len(source), bool) for source in sources]
        style = closeness = np.zeros(len(rows), np.int64)
        written = pad([np.insert(target[:, columns.END_OFFSET], 0, 0) for target in targets])
        limits = np.full(len(rows), np.inf)
        if draws is not None:
            pairs = self.corpus.pairs[rows]
            shown, (tight, spare, tie), picks = np.split(draws, [4, 7])
            for index in np.flatnonzero(shown[0] < _FOCUS_RATE):
                focus[index] = _sample_focus(keywords[index], picks[:, index])
            # A budget is an upper limit: mostly tight, sometimes far more than is needed.
            slack = -np.log1p(-spare) * np.where(tight < 0.7, 0.08, 0.7)
            limits = np.where(shown[1] < _BUDGET_RATE, written.max(1) * (1 + slack) // 1, np.inf)
            style = pairs[:, columns.STYLE] * (shown[2] < _STYLE_RATE)
            # Ties are broken at random, so that every level is trained even if all pairs are alike.
            mine, everyone = pairs[:, columns.CLOSENESS], self._closeness
            first, last = everyone.searchsorted(mine), everyone.searchsorted(mine, "right")
            rank = first + (tie * (last - first)).astype(np.int64)
            level = 1 + rank * CLOSENESS_LEVELS // len(everyone)
            closeness = level * (shown[3] < _CLOSENESS_RATE)
        ids = [self._token_ids[source[:, columns.TOKEN]] for source in sources]
        traits = [source[:, columns.TRAITS] for source in sources]
        return {
            **source_arrays(ids, traits, focus, style, closeness, self.corpus.ranked(rows)),
            "keywords": pad([marks > 0 for marks in keywords], np.float32, SOURCE_MULTIPLE),
            "target": pad([np.append(self._token_ids[t[:, columns.TOKEN]], END) for t in targets]),
            "budget": budget_ids(limits[:, None] - written),
        }


def share_of(batch: Arrays, share: slice) -> Arrays:
    part = {name: array[share] for name, array in batch.items()}
    return part if len(part["target"]) else {}


def pooled_batches(
    sources: NDArray[Any],
    targets: NDArray[Any],
    size: int,
    random: np.random.Generator,
    grains: tuple[int, int] = _GRAINS,
) -> list[Rows]:
    """An epoch's batches of row numbers, given each row's two lengths."""
    order = random.permutation(len(sources))
    pools = np.split(order, range(_POOL * size, len(order), _POOL * size))
    batches = [rows for pool in pools for rows in _by_length(pool, sources, targets, size, grains)]
    return [batches[index] for index in random.permutation(len(batches))]


def _by_length(
    rows: Rows,
    sources: NDArray[Any],
    targets: NDArray[Any],
    size: int,
    grains: tuple[int, int] = _GRAINS,
) -> list[Rows]:
    rows = rows[np.lexsort([targets[rows] // grains[1], -(-sources[rows] // grains[0])])]
    return np.split(rows, range(size, len(rows), size))


def _sample_focus(keywords: Array, draws: NDArray[np.float64]) -> NDArray[np.bool_]:
    """One to three of the reference's words. Late ones are favoured: they teach the most."""
    count = int(keywords.max())
    if not count:
        return keywords > 0
    bounds = (np.arange(1, count + 1) + 2.0).cumsum()
    wanted = _FOCUS_COUNTS[int(draws[0] * len(_FOCUS_COUNTS))]
    chosen = 1 + bounds.searchsorted(draws[1 : 1 + wanted] * bounds[-1])
    return (keywords[:, None] == chosen).any(1)
