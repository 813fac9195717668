"""Minimum error rate training (Och 2003) of the weights of ABS+'s features; see search.overlap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from keygist.metrics.report import pair_scores
from keygist.metrics.rouge import METRICS
from keygist.runtime.writing_model import WritingModel
from keygist.search.beam import Beam
from keygist.search.overlap import Overlap

Array = NDArray[np.float64]

_ROUNDS, _RESTARTS = 6, 20
_LIST_PER_BEAM = 5  # the code's 500 for a beam of 100
_LIMITS = np.array([[-10, 10]] * 3 + [[-10, 0]], float)  # a reordering is never rewarded


class Pool(NamedTuple):
    """R inputs with up to N candidates each. An input with fewer repeats them."""

    log_probs: Array  # [R, N], whose weight stays 1
    features: Array  # [R, N, 4]
    gains: Array  # [R, N], the measure that is tuned for

    def gain(self, weights: Array) -> float:
        best = (self.log_probs + self.features @ weights).argmax(1)
        return float(np.take_along_axis(self.gains, best[:, None], 1).mean())


def tune(
    model: WritingModel, texts: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[Array, float, float]:
    """The weights whose own search did best; the measure with no features, and with them."""
    config = model.blueprint.config
    random = np.random.default_rng(config.training.seed)
    seen: list[dict[str, Array]] = [{} for _ in texts]
    weights, tried = np.zeros(4), []

    def decode(weights: Array, count: int) -> list[dict[str, Array]]:
        beams = model.search_raw(texts, replace(config.search, overlap=tuple(weights)), count)
        pairs = zip(beams, references, strict=True)
        return [_candidates(beam, group, weights, config.training.mert) for beam, group in pairs]

    for _ in range(_ROUNDS):
        # A search for many outputs runs on for longer, so its first need not be the usual one.
        gains = [row[-1] for best in decode(weights, 1) for row in best.values()]
        tried.append((float(np.mean(gains)), weights))
        lists = decode(weights, _LIST_PER_BEAM * config.search.beam)
        if all(new.keys() <= old.keys() for new, old in zip(lists, seen, strict=True)):
            break
        seen = [new | old for new, old in zip(lists, seen, strict=True)]
        width = max(map(len, seen))
        table = np.array([np.resize([*each.values()], (width, 6)) for each in seen])
        weights = optimise(Pool(table[..., 0], table[..., 1:5], table[..., 5]), weights, random)
    gain, weights = max(tried, key=lambda item: item[0])
    return weights, tried[0][0], gain


def _candidates(
    beam: Beam, references: Sequence[str], weights: Array, measure: str
) -> dict[str, Array]:
    """By text: log-probability and features as the search ranks them, then the gain."""
    if not (finished := beam.finished()):
        return {"": np.zeros(6)}
    texts, duc = [item.draft.text for item in finished], measure == "duc"
    scores = pair_scores(texts, [references] * len(texts), duc=duc)
    gains = scores[:, 0, 1] if duc else scores[:, METRICS.index(measure), 2]
    overlap, rows = Overlap([beam.brief.writer.source_ids]), {}
    for text, (_, score, draft), gain in zip(texts, finished, gains, strict=True):
        sums = overlap.sums(0, draft.tokens())
        ranked = np.array([score - weights @ sums, *sums]) * beam.rank(1.0, len(draft.keys) + 1)
        rows[text] = np.append(ranked, gain)
    return rows


def optimise(pool: Pool, start: Array, random: np.random.Generator) -> Array:
    """Coordinate ascent from `start` and from random points."""
    starts = [start, *np.minimum(random.uniform(-2, 2, (_RESTARTS, 4)), _LIMITS[:, 1])]
    return max((_ascend(pool, point) for point in starts), key=pool.gain).round(4)


def _ascend(pool: Pool, weights: Array) -> Array:
    gain, before = pool.gain(weights), -np.inf
    while gain > before + 1e-5:
        before = gain
        for axis, limits in enumerate(_LIMITS):
            moved = weights.copy()
            moved[axis] = 0
            offsets = pool.log_probs + pool.features @ moved
            moved[axis] = line_search(offsets, pool.features[..., axis], pool.gains, *limits)
            if (new := pool.gain(moved)) > gain:
                weights, gain = moved, new
    return weights


def line_search(offsets: Array, slopes: Array, gains: Array, low: float, high: float) -> float:
    """The middle of the best interval of x, where each input picks by offsets + x slopes, [R, N].

    All the inputs' upper envelopes are walked together, from `low` upwards.
    """
    rows = np.arange(len(offsets))
    leader = (offsets + low * slopes).argmax(1)
    points, changes = [np.array([low])], [np.zeros(1)]
    while rows.size:
        steeper = slopes[rows] - slopes[rows, leader, None]
        behind = offsets[rows, leader, None] - offsets[rows]
        crossing = np.divide(behind, steeper, np.full_like(behind, np.inf), where=steeper > 1e-12)
        following, point = crossing.argmin(1), crossing.min(1)
        going = point < high
        points.append(point[going].clip(min=low))
        changes.append((gains[rows, following] - gains[rows, leader])[going])
        rows, leader = rows[going], following[going]
    edges, groups = np.unique(np.concatenate(points).round(9), return_inverse=True)
    best = np.bincount(groups, np.concatenate(changes)).cumsum().argmax()
    return float(np.append(edges, high)[best : best + 2].mean())
