"""The beam search over a batch. It knows a model only as a `Decoding`, guidance as a `Brief`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keygist.config import SearchSettings
from keygist.features.controls import budget_ids
from keygist.features.vocabulary import END, PAD
from keygist.search.beam import Beam
from keygist.search.brief import Brief
from keygist.search.draft import Draft
from keygist.search.overlap import Overlap
from keygist.search.protocol import Decoding, Floats, Ints

_EMPTY_SLOT = Draft(token=PAD, score=-math.inf)


def beam_search(
    decoding: Decoding,
    briefs: Sequence[Brief],
    settings: SearchSettings,
    count: int = 1,
    noises: Sequence[np.random.Generator] = (),
) -> list[Beam]:
    beams = [Beam(brief, settings, count) for brief in briefs]
    return run_beams(decoding, beams, settings, noises)


def run_beams(
    decoding: Decoding,
    beams: list[Beam],
    settings: SearchSettings,
    noises: Sequence[np.random.Generator] = (),
) -> list[Beam]:
    """A document leaves the batch as soon as its own search ends.

    With `noises`, one a document, every score gains Gumbel noise. A beam of one then samples from
    the `top_k` tokens at the `temperature`; a wider one leans to the likelier samples.
    """
    top = max(2 * settings.beam + 2, settings.top_k if noises else 0)
    overlap = None
    if settings.source_only or any(settings.overlap):
        overlap = Overlap([beam.brief.writer.source_ids for beam in beams])
    active, documents, slots = beams, np.arange(len(beams)), 1
    while active:
        # Every document fills all the slots, so that its shapes never depend on the others.
        drafts = [beam.live + [_EMPTY_SLOT] * (slots - len(beam.live)) for beam in active]
        tokens = np.array([[draft.token for draft in row] for row in drafts])
        scores = np.array([[draft.score for draft in row] for row in drafts])
        bias = overlap.bias(documents, drafts, settings) if overlap else None
        budgets, ask = _budgets(active, drafts), _ask(active, slots)
        step = decoding.step(tokens[..., None], budgets, ask, top, bias)

        totals = (scores[..., None] + step.log_probs).reshape(len(active), -1)
        if noises:
            drawn = [noises[at].gumbel(size=totals.shape[1]) for at in documents.tolist()]
            totals += settings.temperature * (np.array(drawn) - np.euler_gamma)
        order = np.argsort(-totals, axis=1, kind="stable")
        rows = np.arange(len(active))[:, None]
        ids = step.ids.reshape(totals.shape)
        columns = [totals[rows, order], order // step.ids.shape[-1], ids[rows, order]]
        if decoding.appraises and settings.guide_weight:
            shortlist = [column[:, : 2 * settings.beam] for column in columns]
            _rerank(shortlist, decoding, len(drafts[0][0].keys) + 1, settings.guide_weight)
        by_document = zip(*(column.tolist() for column in columns), strict=True)
        for index, (beam, lists) in enumerate(zip(active, by_document, strict=True)):
            beam.advance(zip(*lists, strict=True), step, index)

        going = np.array([index for index, beam in enumerate(active) if beam.live], np.int64)
        active, documents, slots = [b for b in active if b.live], documents[going], settings.beam
        if active:
            parents = [beam.parents + [0] * (slots - len(beam.parents)) for beam in active]
            decoding.reorder(going, np.array(parents))
    return beams


def guided_rank(mean_log_prob: Floats, log_value: Floats, guide_weight: float) -> Floats:
    return (1 - guide_weight) * mean_log_prob + guide_weight * log_value


def _rerank(columns: list[NDArray[Any]], decoding: Decoding, length: int, weight: float) -> None:
    """Sorts candidates in place by their guided rank, which never enters a score.

    An end token has no future to appraise, so it keeps its place.
    """
    totals, parents, tokens = columns
    ends, rows = tokens == END, np.arange(len(tokens))[:, None]
    ranks = guided_rank(totals / length, decoding.appraise(parents, tokens) * ~ends, weight)
    places, order = ends.argsort(1, kind="stable"), np.lexsort([-ranks, ends])
    for column in columns:
        column[rows, places] = column[rows, order]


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
