"""The beam search over a batch. It knows a model only as a `Decoding`, guidance as a `Brief`."""

import math
from collections.abc import Sequence

import numpy as np

from keygist.config import SearchSettings
from keygist.features.controls import budget_ids
from keygist.features.vocabulary import PAD
from keygist.search.beam import Beam
from keygist.search.brief import Brief
from keygist.search.draft import Draft
from keygist.search.protocol import Decoding, Ints

_EMPTY_SLOT = Draft(token=PAD, score=-math.inf)


def beam_search(
    decoding: Decoding, briefs: Sequence[Brief], settings: SearchSettings, count: int = 1
) -> list[Beam]:
    """A document leaves the batch as soon as its own search ends."""
    beams = [Beam(brief, settings, count) for brief in briefs]
    active, slots, top = beams, 1, 2 * settings.beam + 2
    while active:
        # Every document fills all the slots, so that its shapes never depend on the others.
        drafts = [beam.live + [_EMPTY_SLOT] * (slots - len(beam.live)) for beam in active]
        tokens = np.array([[draft.token for draft in row] for row in drafts])
        scores = np.array([[draft.score for draft in row] for row in drafts])
        step = decoding.step(tokens[..., None], _budgets(active, drafts), _ask(active, slots), top)

        totals = (scores[..., None] + step.log_probs).reshape(len(active), -1)
        order = np.argsort(-totals, axis=1, kind="stable")
        ranked = np.arange(len(active))[:, None], order
        columns = (
            totals[ranked],
            order // step.ids.shape[-1],
            step.ids.reshape(totals.shape)[ranked],
        )
        by_document = zip(*(column.tolist() for column in columns), strict=True)
        for index, (beam, lists) in enumerate(zip(active, by_document, strict=True)):
            beam.advance(zip(*lists, strict=True), step.asked[index], step.alignment[index])

        going = [index for index, beam in enumerate(active) if beam.live]
        active, slots = [active[index] for index in going], settings.beam
        if active:
            parents = [beam.parents + [0] * (slots - len(beam.parents)) for beam in active]
            decoding.reorder(np.array(going), np.array(parents))
    return beams


def _budgets(beams: list[Beam], drafts: list[list[Draft]]) -> Ints:
    if not any(beam.brief.limit for beam in beams):
        return np.zeros((len(drafts), len(drafts[0]), 1), np.int64)
    left = [list(map(beam.brief.chars_left, row)) for beam, row in zip(beams, drafts, strict=True)]
    return budget_ids(np.array(left, np.float64))[..., None]


def _ask(beams: list[Beam], slots: int) -> Ints:
    wanted = {i: beam.wanted() for i, beam in enumerate(beams) if beam.brief.required.groups}
    width = max((len(tokens) for rows in wanted.values() for tokens in rows), default=0)
    ask = np.full((len(beams), slots, max(1, width)), PAD)
    for index, rows in wanted.items():
        for slot, tokens in enumerate(rows):
            ask[index, slot, : len(tokens)] = tokens
    return ask
