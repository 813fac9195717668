"""Picking sentences: the required ones, then whichever adds most for its length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keygist.config import PAPER_WORDS
from keygist.extraction.salience import Coverage, Salience
from keygist.features.tables import Flags, Floats

# Shares of a sentence's word pairs that have been said: from which it loses merit, and is left out.
_SIMILAR, _REPEAT = 0.5, 0.85
_WEAK = 0.42  # merit under which a sentence is not worth the last of a limit on length
_FILLER = 0.6  # room that only a sentence this far below the best could fill is left empty
_PRIOR = 0.6  # how much a sentence's own score counts beside its words'
# Tokens added to each sentence's length. When sentences are counted, a long one costs no more
# of the limit, and the overlap's F-measure alone holds it back.
_OVERHEAD = {"sentences": 12.0, "length": 3.0}
_SPREAD = 0.3  # of several documents, one loses this much for each sentence that it is ahead
_REFRESH = 12  # merits are worked out again whenever the summary has grown by this part of itself


class Budget(NamedTuple):
    most: float
    costs: Floats  # of each sentence
    gaps: Floats  # and of what follows it, unless it is the last


class Wishes(NamedTuple):
    allowed: Flags
    relevance: Floats | float = 0.0  # to the focus
    required: Sequence[Flags] = ()  # for each group, the sentences that meet it


def select(salience: Salience, budget: Budget, wishes: Wishes) -> list[int]:
    """Sentence numbers, in the order in which they were picked."""
    picker = _Picker(salience, budget, wishes)
    if not picker.meet_requirements(thrifty=False):
        second = _Picker(salience, budget, wishes)
        second.meet_requirements(thrifty=True)
        picker = min(picker, second, key=lambda each: len(each.unmet))
    picker.fill()
    return picker.chosen


def best_sentence(salience: Salience, wishes: Wishes) -> list[int]:
    """Whatever its length."""
    free = np.zeros(len(wishes.allowed))
    return select(salience, Budget(1, free + 1, free), wishes)


def published_selection(salience: Salience, wishes: Wishes) -> list[int]:
    """By falling score until the word budget is reached, with no check for repeats."""
    scores = salience.arrays["sentence.chance"] + wishes.relevance
    first = [
        int(np.where(group & wishes.allowed, scores, -1).argmax())
        for group in wishes.required
        if (group & wishes.allowed).any()
    ]
    ranked = np.argsort(-scores, kind="stable")
    order = np.array(list(dict.fromkeys([*first, *ranked[wishes.allowed[ranked]].tolist()])), int)
    lengths = salience.arrays["sentence.length"][order]
    return list(order[lengths.cumsum() - lengths < PAPER_WORDS].tolist())


class _Picker:
    def __init__(self, salience: Salience, budget: Budget, wishes: Wishes) -> None:
        self._budget, self._relevance, self._left = budget, wishes.relevance, budget.most
        self._coverage, self._open = Coverage(salience), wishes.allowed.copy()
        self._counted = (budget.costs == 1).all()
        self._knows_words = salience.arrays["word.chance"].any()
        overhead = _OVERHEAD["sentences" if self._counted else "length"]
        self._lengths = self._coverage.sizes + overhead
        self._prior = _PRIOR * salience.arrays["sentence.chance"]
        self._document = salience.arrays["sentence.document"]
        self._taken = np.zeros(self._document[-1] + 1)  # of each document
        self._best = 0.0
        self.chosen: list[int] = []
        self.unmet = list(wishes.required)

    def meet_requirements(self, thrifty: bool) -> bool:
        """Sentences that meet more groups go first; then the best, or if `thrifty` the shortest."""
        while self.unmet:
            met = np.sum(self.unmet, 0) * self._fitting()
            if not met.any():
                return False
            rank = -self._budget.costs if thrifty else self._merits()
            pick = int(np.where(met == met.max(), rank, -np.inf).argmax())
            self._take(pick)
            self.unmet = [group for group in self.unmet if not group[pick]]
        return True

    def fill(self) -> None:
        while self._fitting().any():
            merits = self._merits()
            if self.chosen:
                repeated = self._coverage.repeated()
                self._open &= repeated < _REPEAT
                merits *= ((_REPEAT - repeated) / (_REPEAT - _SIMILAR)).clip(0, 1)
            candidates = np.flatnonzero(self._fitting())
            ranked = candidates[np.argsort(-merits[candidates], kind="stable")]
            if not len(ranked) or (self.chosen and self._is_filler(merits, ranked[0])):
                return
            for nth, pick in enumerate(ranked[: 1 + len(self.chosen) // _REFRESH].tolist()):
                fits = self._budget.costs[pick] <= self._left
                if not nth or (fits and self._coverage.repeats(pick) < _REPEAT):
                    self._take(pick)

    def _is_filler(self, merits: Floats, pick: int) -> bool:
        costs, most = self._budget.costs, self._budget.most
        if self._counted or costs[self._open].sum() <= self._left:
            return False
        nearly_full = self._left < min(0.3 * most, 2.5 * costs.mean())
        weak = nearly_full and self._knows_words and merits[pick] * self._best < _WEAK
        return bool(weak or merits[pick] < _FILLER * merits[self._open].max())

    def _merits(self) -> Floats:
        """1 for a document's best sentence, and more with `focus`."""
        merits = self._coverage.gains() / self._lengths + self._prior
        self._best = self._best or merits.max()
        ahead = (self._taken - self._taken.min())[self._document]
        return merits / (self._best * (1 + _SPREAD * ahead)) + self._relevance

    def _fitting(self) -> Flags:
        return self._open & (self._budget.costs <= self._left)

    def _take(self, pick: int) -> None:
        self.chosen.append(pick)
        self._open[pick] = False
        self._taken[self._document[pick]] += 1
        self._left -= self._budget.costs[pick] + self._budget.gaps[pick]
        self._coverage.take(pick)
