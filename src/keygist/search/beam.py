"""The beam search. It knows a model only as a `Decoding`, and guidance only as a `Brief`."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from keygist.config import SearchSettings
from keygist.features.controls import budget_ids
from keygist.features.vocabulary import END, PAD, START
from keygist.search.brief import Brief
from keygist.search.draft import Draft
from keygist.search.phrases import Need
from keygist.search.protocol import Decoding, Floats

Candidate = tuple[float, int, int]  # log-probability so far, parent's slot, token

_PROGRESS_BONUS = 2.0  # log-probability that meeting one requirement is worth in the beam


class Finished(NamedTuple):
    rank: float
    log_prob: float  # with the end token's
    draft: Draft


class Beam:
    """One document's hypotheses."""

    def __init__(self, brief: Brief, settings: SearchSettings, count: int) -> None:
        self.brief, self._settings, self._count = brief, settings, count
        self.live = [Draft(token=START)]
        self.parents = [0]
        self.needs = [brief.required.needs(self.live[0])]
        self.overruns: list[Draft] = []  # drafts whose likeliest next token crossed the limit
        self._finished: dict[str, Finished] = {}

    def finished(self) -> list[Finished]:
        """Best first, each text once."""
        return sorted(self._finished.values(), key=lambda item: -item.rank)[: self._count]

    def wanted(self) -> list[list[int]]:
        """For each hypothesis, the tokens that would carry a required phrase forward."""
        return [
            [need.phrase.ids[need.begun] for group in needs for need in group]
            for needs in self.needs
        ]

    def advance(self, candidates: Iterable[Candidate], alignment: Floats) -> None:
        """`candidates` come best first; `alignment` is [K, n]."""
        brief, live, width = self.brief, self.live, self._settings.beam
        chosen: list[tuple[Draft, int]] = []
        tried = [False] * len(live)
        for score, slot, token in candidates:
            if len(chosen) == width or score == -math.inf:
                break
            first_choice, tried[slot] = not tried[slot], True
            if token == END:
                self._finish(live[slot], score)
            elif brief.may_write(token):
                draft = brief.writer.extend(live[slot], token, score)
                if not brief.fits(draft):
                    if first_choice:
                        self.overruns.append(draft)
                elif brief.allows(draft):
                    chosen.append((draft, slot))
        self._keep(chosen, alignment)
        self.needs = [[]] * len(self.live)

    def advance_requiring(
        self, candidates: Iterable[Candidate], asked: Floats, alignment: Floats
    ) -> None:
        """As `advance`, with the tokens of `wanted` as further candidates; `asked` is [K, A]."""
        brief, live, width = self.brief, self.live, self._settings.beam
        demanded = {
            (slot, token): live[slot].score + log_prob
            for slot, (tokens, log_probs) in enumerate(
                zip(self.wanted(), asked.tolist(), strict=False)
            )
            for token, log_prob in zip(tokens, log_probs, strict=False)
        }
        pool: list[_Option] = []
        tried = [False] * len(live)
        furthest = max(map(_progress, self.needs))
        covered = False  # whether the pool holds a free continuation of a furthest hypothesis
        for score, slot, token in candidates:
            if score == -math.inf or (covered and len(pool) >= width):
                break
            leads = _progress(self.needs[slot]) == furthest
            if (slot, token) in demanded or (len(pool) >= width and not leads):
                continue
            first_choice, tried[slot] = not tried[slot], True
            if token == END:
                self._finish(live[slot], score)
            elif brief.may_write(token) and (
                option := self._option(score, slot, token, first_choice)
            ):
                pool.append(option)
                covered = covered or leads
        for (slot, token), score in demanded.items():
            if option := self._option(score, slot, token, demanded=True):
                pool.append(option)
        chosen = _share_beam(pool, width)
        self._keep([(option.draft, option.slot) for option in chosen], alignment)
        self.needs = [option.needs for option in chosen][: len(self.live)]

    def _option(
        self,
        score: float,
        slot: int,
        token: int,
        first_choice: bool = False,
        demanded: bool = False,
    ) -> "_Option | None":
        brief = self.brief
        draft = brief.writer.extend(self.live[slot], token, score)
        needs = brief.required.needs(draft)
        if not brief.fits(draft, needs):
            if first_choice:
                self.overruns.append(draft)
            return None
        return (
            _Option(draft, slot, needs, _progress(needs)) if brief.allows(draft, demanded) else None
        )

    def _finish(self, draft: Draft, log_prob: float) -> None:
        if len(draft.keys) < self._settings.min_output:
            return
        rank = self._rank(log_prob, len(draft.keys) + 1)
        rival = self._finished.get(draft.text)
        if rank > max(self._bar(), rival.rank if rival else -math.inf) and self.brief.accepts(
            draft
        ):
            self._finished[draft.text] = Finished(rank, log_prob, draft)

    def _keep(self, chosen: list[tuple[Draft, int]], alignment: Floats) -> None:
        if chosen and self._finished:
            best = max(draft.score for draft, _ in chosen)
            # Its score can only fall; two more tokens' worth of length is all the credit it gets.
            if (
                self._rank(best, len(chosen[0][0].keys) + 2) < self._bar()
                or self._settings.beam == 1
            ):
                chosen = []
        for draft, slot in chosen:
            draft.alignment = alignment[slot]
        self.live = [draft for draft, _ in chosen]
        self.parents = [slot for _, slot in chosen]

    def _rank(self, log_prob: float, length: int) -> float:
        return float(log_prob / length**self._settings.length_penalty)

    def _bar(self) -> float:
        """The rank to beat, once there are enough outputs."""
        return self.finished()[-1].rank if len(self._finished) >= self._count else -math.inf


class _Option(NamedTuple):
    draft: Draft
    slot: int
    needs: list[list[Need]]
    progress: float


def _progress(needs: list[list[Need]]) -> float:
    """Minus the requirements left, a phrase that is partly written counting in part."""
    if not needs:
        return 0.0
    return max(need.begun / len(need.phrase.ids) for group in needs for need in group) - len(needs)


def _share_beam(pool: list[_Option], width: int) -> list[_Option]:
    """The furthest hypothesis always goes on, so the search cannot fail to meet the requirements.
    So does the likeliest, since a phrase often fits best later on.
    """
    if len(pool) <= width:
        return pool
    furthest = max(pool, key=lambda option: (option.progress, option.draft.score))
    likeliest = max(pool, key=lambda option: option.draft.score)
    return sorted(
        pool,
        key=lambda o: (o is furthest, o is likeliest, o.draft.score + _PROGRESS_BONUS * o.progress),
        reverse=True,
    )[:width]


def beam_search(
    decoding: Decoding, briefs: Sequence[Brief], settings: SearchSettings, count: int = 1
) -> list[Beam]:
    """Search a batch. A document leaves it as soon as its own search ends."""
    beams = [Beam(brief, settings, count) for brief in briefs]
    active, slots, top = beams, 1, 2 * settings.beam + 2
    while active:
        # Empty slots repeat a hypothesis, so that a document's shapes never depend on the others.
        drafts = [beam.live + beam.live[:1] * (slots - len(beam.live)) for beam in active]
        tokens = np.array([[draft.token for draft in row] for row in drafts])
        scores = np.array(
            [[d.score for d in b.live] + [-math.inf] * (slots - len(b.live)) for b in active]
        )
        step = decoding.step(tokens[..., None], _budgets(active, drafts), _ask(active, slots), top)

        totals = (scores[..., None] + step.log_probs).reshape(len(active), -1)
        order = np.argsort(-totals, axis=1, kind="stable")
        rows = np.arange(len(active))[:, None]
        columns = (
            totals[rows, order],
            order // step.ids.shape[-1],
            step.ids.reshape(len(active), -1)[rows, order],
        )
        for index, (beam, *lists) in enumerate(
            zip(active, *(c.tolist() for c in columns), strict=True)
        ):
            candidates = zip(*lists, strict=True)
            if beam.brief.required.groups:
                beam.advance_requiring(candidates, step.asked[index], step.alignment[index])
            else:
                beam.advance(candidates, step.alignment[index])

        going = [index for index, beam in enumerate(active) if beam.live]
        active, slots = [active[index] for index in going], settings.beam
        if active:
            parents = [beam.parents + [0] * (slots - len(beam.parents)) for beam in active]
            decoding.reorder(np.array(going), np.array(parents))
    return beams


def _budgets(beams: list[Beam], drafts: list[list[Draft]]) -> np.ndarray:
    if not any(beam.brief.limit for beam in beams):
        return np.zeros((len(drafts), len(drafts[0]), 1), np.int64)
    left = [list(map(beam.brief.chars_left, row)) for beam, row in zip(beams, drafts, strict=True)]
    return budget_ids(np.array(left, np.float64))[..., None]


def _ask(beams: list[Beam], slots: int) -> np.ndarray:
    wanted = {index: beam.wanted() for index, beam in enumerate(beams) if any(beam.needs)}
    width = max((len(tokens) for rows in wanted.values() for tokens in rows), default=1)
    ask = np.full((len(beams), slots, width), PAD)
    for index, rows in wanted.items():
        for slot, tokens in enumerate(rows):
            ask[index, slot, : len(tokens)] = tokens
    return ask
