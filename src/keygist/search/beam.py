"""One document's hypotheses, and how they are carried one token further."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from keygist.config import SearchSettings
from keygist.features.vocabulary import END, START
from keygist.search.brief import Brief
from keygist.search.draft import Draft, Needs
from keygist.search.limits import SENTENCE_ENDS
from keygist.search.protocol import Floats, Step

Candidate = tuple[float, int, int]  # log-probability so far, parent's slot, token
Child = tuple[Draft, int]  # and its parent's slot

_PROGRESS_BONUS = 2.0  # log-probability that meeting one requirement is worth in the beam
_RELUCTANT_END = -3.0  # an end this unlikely, taken only because of the limit, is really a cut


class Finished(NamedTuple):
    rank: float
    log_prob: float  # with the end token's
    draft: Draft


class Beam:
    def __init__(
        self, brief: Brief, settings: SearchSettings, count: int, root: Draft | None = None
    ) -> None:
        """`root` is an opening that every output is to have."""
        self.brief, self._settings, self._count = brief, settings, count
        self._reward = sum(weight for weight in settings.overlap if weight > 0)
        root = root or Draft(token=START)
        root.needs = brief.required.needs(root)
        self.live = [root]
        self.parents = [0]
        self.overruns: list[Draft] = []  # drafts that the model wanted and the limit refused
        self._finished: dict[str, Finished] = {}
        self._bar = -math.inf  # the rank to beat, once there are enough outputs

    def finished(self) -> list[Finished]:
        """Best first, each text once."""
        return sorted(self._finished.values(), key=lambda item: -item.rank)[: self._count]

    def wanted(self) -> list[list[int]]:
        """For each hypothesis, the tokens that would carry a required phrase forward."""
        return [[phrase.ids[begun] for phrase, begun in chain(*draft.needs)] for draft in self.live]

    def advance(self, candidates: Iterator[Candidate], step: Step, row: int) -> None:
        """`candidates` come best first, from this document's `row` of the step."""
        width, children = self._settings.beam, self._children(candidates)
        children = self._recombined(children) if self._settings.recombine else children
        chosen = list(islice(children, width))
        if any(draft.needs for draft in self.live):
            chosen = _share_beam(self._with_required(chosen, candidates, step.asked[row]), width)
        if chosen and self._finished and self._is_hopeless(chosen):
            chosen = []
        alignment = step.alignment[row]
        for draft, slot in chosen:
            draft.alignment = alignment[slot]
        self.live = [draft for draft, _ in chosen]
        self.parents = [slot for _, slot in chosen]

    def _recombined(self, children: Iterator[Child]) -> Iterator[Child]:
        """Of hypotheses that the model cannot tell apart, the first, which is the best."""
        seen = set()
        for draft, slot in children:
            key = draft.keys[-self._settings.recombine :], len(draft.needs)
            if key not in seen:
                seen.add(key)
                yield draft, slot

    def _children(self, candidates: Iterable[Candidate]) -> Iterator[Child]:
        """Lazily, since judging a candidate is most of the search's own work."""
        brief, live = self.brief, self.live
        continued: set[int] = set()
        overran: set[int] = set()
        for score, slot, token in candidates:
            if score == -math.inf:
                return
            if token == END:
                willing = slot not in overran or score - live[slot].score > _RELUCTANT_END
                if willing and (not brief.whole_sentences or _ends_sentence(live[slot])):
                    self._finish(live[slot], score)
            elif brief.may_write(token):
                draft = brief.extend(live[slot], token, score)
                if not brief.fits(draft):
                    if slot not in continued and slot not in overran:
                        overran.add(slot)
                        self._overrun(draft, live[slot])
                elif brief.allows(draft):
                    continued.add(slot)
                    yield draft, slot
                elif slot not in continued:
                    self._refused(draft, live[slot])

    def _refused(self, draft: Draft, parent: Draft) -> None:
        """Told when a rule stops a hypothesis's best way on. Here it just takes its next best."""

    def _overrun(self, draft: Draft, parent: Draft) -> None:
        self.overruns.append(draft)
        if self.brief.whole_sentences:  # the limit, not the model, then ends the text
            for whole in islice(filter(_ends_sentence, parent.lineage()), 1):
                self._finish(whole, whole.score)

    def _with_required(
        self, chosen: list[Child], rest: Iterator[Candidate], asked: Floats
    ) -> list[Child]:
        """Adds the tokens that requirements want, and a way on for the furthest hypothesis."""
        brief, live = self.brief, self.live
        pool = {(slot, draft.token): (draft, slot) for draft, slot in chosen}
        progress = [_progress(draft.needs) for draft in live]
        leaders = {slot for slot, value in enumerate(progress) if value == max(progress)}
        if leaders.isdisjoint(slot for _, slot in chosen):
            for draft, slot in self._children(item for item in rest if item[1] in leaders):
                pool[slot, draft.token] = draft, slot
                break
        full = len(chosen) == self._settings.beam
        floor = min(_merit(draft) for draft, _ in chosen) if full else -math.inf
        demands = [
            (parent.score + log_prob, slot, phrase.ids[begun], begun)
            for slot, (parent, log_probs) in enumerate(zip(live, asked.tolist(), strict=False))
            for (phrase, begun), log_prob in zip(chain(*parent.needs), log_probs, strict=False)
        ]
        advanced = False  # whether the pool has a hypothesis further on than any before
        for score, slot, token, begun in sorted(demands, reverse=True):
            outclassed = score + _PROGRESS_BONUS * (progress[slot] + 1) <= floor
            if (slot, token) in pool or (outclassed and (advanced or slot not in leaders)):
                continue
            draft = brief.extend(live[slot], token, score)
            if brief.fits(draft) and brief.allows(draft, demanded=begun > 0):
                pool[slot, token] = draft, slot
                advanced = advanced or _progress(draft.needs) > max(progress)
        return list(pool.values())

    def _finish(self, draft: Draft, log_prob: float) -> None:
        rank = self.rank(log_prob, len(draft.keys) + 1)
        rival = self._finished.get(draft.text)
        better = rank > self._bar and (rival is None or rank > rival.rank)
        if better and len(draft.keys) >= self._settings.min_output and self.brief.accepts(draft):
            self._finished[draft.text] = Finished(rank, log_prob, draft)
            if len(self._finished) >= self._count:
                self._bar = self.finished()[-1].rank

    def _is_hopeless(self, chosen: list[Child]) -> bool:
        """Two more tokens, each certain and with every reward, is all the credit that it gets."""
        best = max(_merit(draft) for draft, _ in chosen) + 2 * self._reward
        greedy = self._settings.beam == 1
        return greedy or self.rank(best, len(chosen[0][0].keys) + 2) < self._bar

    def rank(self, log_prob: float, length: int) -> float:
        return float(log_prob / length**self._settings.length_penalty)


def _ends_sentence(draft: Draft) -> bool:
    return not SENTENCE_ENDS.isdisjoint(draft.keys[-1:])


def _progress(needs: Needs) -> float:
    """Minus the requirements left, a phrase that is partly written counting in part."""
    if not needs:
        return 0.0
    return max(begun / len(phrase.ids) for group in needs for phrase, begun in group) - len(needs)


def _merit(draft: Draft) -> float:
    return draft.score + _PROGRESS_BONUS * _progress(draft.needs) if draft.needs else draft.score


def _share_beam(pool: list[Child], width: int) -> list[Child]:
    """The furthest hypothesis always goes on, so that the requirements do get met. So does the
    likeliest, since a phrase often fits best later on.
    """
    if len(pool) <= width:
        return pool
    facts = [(_progress(draft.needs), draft.score) for draft, _ in pool]
    merits = [_merit(draft) for draft, _ in pool]
    merits[max(range(len(pool)), key=lambda index: facts[index][1])] = 1.0
    merits[facts.index(max(facts))] = 2.0
    return [pool[index] for index in sorted(range(len(pool)), key=lambda i: -merits[i])[:width]]
