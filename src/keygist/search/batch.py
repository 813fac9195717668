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
from keygist.search.overlap import Overlap
from keygist.search.protocol import Decoding, Ints

_EMPTY_SLOT = Draft(token=PAD, score=-math.inf)


def beam_search(
    decoding: Decoding, briefs: Sequence[Brief], settings: SearchSettings, count: int = 1
) -> list[Beam]:
    """A document leaves the batch as soon as its own search ends."""
    guided = decoding.appraises and settings.guide_weight > 0 and settings.beam > 1
    shortlist = settings.beam * (2 if guided else 1)
    beams = [Beam(brief, settings, count, shortlist) for brief in briefs]
    overlap = None
    if settings.source_only or any(settings.overlap):
        overlap = Overlap([brief.writer.source_ids for brief in briefs])
    active, documents, slots = beams, np.arange(len(beams)), 1
    while active:
        drafts = _drafts(active, slots)
        scores = np.array([[draft.score for draft in row] for row in drafts])
        bias = overlap.bias(documents, drafts, settings) if overlap else None
        budgets, ask = _budgets(active, drafts), _ask(active, slots)
        step = decoding.step(_tokens(drafts)[..., None], budgets, ask, 2 * settings.beam + 2, bias)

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
            beam.advance(zip(*lists, strict=True), step, index)
        if guided:
            tokens = _tokens(_drafts(active, shortlist))
            values = decoding.appraise(_parents(active, shortlist), tokens)
            for beam, row in zip(active, values.tolist(), strict=True):
                beam.narrow(row)

        going = np.array([index for index, beam in enumerate(active) if beam.live], np.int64)
        active, documents, slots = [b for b in active if b.live], documents[going], settings.beam
        if active:
            decoding.reorder(going, _parents(active, slots))
    return beams


def _drafts(beams: list[Beam], slots: int) -> list[list[Draft]]:
    """Every document fills all the slots, so that its shapes never depend on the others."""
    return [beam.live + [_EMPTY_SLOT] * (slots - len(beam.live)) for beam in beams]


def _tokens(drafts: list[list[Draft]]) -> Ints:
    return np.array([[draft.token for draft in row] for row in drafts])


def _parents(beams: list[Beam], slots: int) -> Ints:
    return np.array([beam.parents + [0] * (slots - len(beam.parents)) for beam in beams])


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
