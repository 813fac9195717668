"""Seeded sampling: a draw depends on the seed, the document and its own number alone."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np

from keygist.config import SearchSettings
from keygist.search.batch import beam_search
from keygist.search.beam import Beam
from keygist.search.brief import Brief
from keygist.search.protocol import Decoding

_ROUNDS = 6  # of further draws, for a document whose draws repeat each other or fail the rules
_ROOM_FOR_PHRASES = 4  # a narrower beam would open every output with the required phrase


def sample(
    start: Callable[[list[Brief]], Decoding],
    briefs: Sequence[Brief],
    settings: SearchSettings,
    count: int,
    seed: int,
) -> list[list[Beam]]:
    """For each document, up to `count` searches with different outputs; or one that failed."""
    found: list[dict[str, Beam]] = [{} for _ in briefs]
    failed: dict[int, Beam] = {}
    keys = [zlib.crc32("".join(brief.writer.passage.folded.split()).encode()) for brief in briefs]
    for attempt in range(_ROUNDS):
        wanting = [index for index, own in enumerate(found) if len(own) < count]
        if not wanting:
            break
        draws = [
            (place, index, number)
            for place, index in enumerate(wanting)
            for number in range((count - len(found[index])) * (attempt + 1))
        ]
        decoding = start([briefs[index] for index in wanting])
        places = np.array([place for place, _, _ in draws])
        decoding.reorder(places, np.zeros((len(draws), 1), np.int64))
        noises = [np.random.default_rng([seed, keys[i], attempt, number]) for _, i, number in draws]
        beams = beam_search(decoding, [briefs[i] for _, i, _ in draws], settings, noises=noises)
        for (_, index, _), beam in zip(draws, beams, strict=True):
            if not beam.finished():
                failed.setdefault(index, beam)
            elif len(found[index]) < count:
                found[index].setdefault(beam.finished()[0].draft.text, beam)
    return [list(own.values()) or [failed[index]] for index, own in enumerate(found)]


def width_for(brief: Brief, beam: int) -> int:
    return max(beam, _ROOM_FOR_PHRASES) if brief.required.groups else beam
