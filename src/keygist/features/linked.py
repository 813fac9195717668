"""DCA's dynamic context. Documents are linked side by side, each a mention at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from keygist.config import NetworkSettings
from keygist.features.batch import Arrays
from keygist.features.knowledge import FIRST_ENTITY, Ints, KnowledgeBase

TIES, FEWEST = 7, 8  # features of a candidate's links; members of a padded set, so K always fits


def mention_order(starts: Sequence[int], sizes: Sequence[int], order: str, seed: int = 0) -> Ints:
    """`sizes` count candidates."""
    in_text = np.argsort(starts, kind="stable")
    if order == "random":
        return np.random.default_rng(seed).permutation(in_text)
    return in_text[np.array(sizes)[in_text].argsort(kind="stable")] if order == "size" else in_text


def link_in_turn(
    orders: Sequence[Ints],
    read: Callable[[Ints], Arrays],
    choose: Callable[[Ints, Arrays], Ints],
    base: KnowledgeBase,
    settings: NetworkSettings,
) -> Ints:
    """The place of each mention's link among its candidates.

    `orders` number all the documents' mentions from 0. `read` gives some mentions' arrays, and
    `choose` picks for them, given those and their context; -1 is no link.
    """
    picks, lengths = np.zeros(sum(map(len, orders)), np.int64), np.array(list(map(len, orders)))
    linked = np.zeros((len(orders), max(settings.remembered, FEWEST)), np.int64)  # latest first
    numbers, firsts = np.concatenate(orders), lengths.cumsum() - lengths
    for turn in range(lengths.max()):
        documents = np.flatnonzero(lengths > turn)
        mentions = numbers[firsts[documents] + turn]
        arrays = read(mentions)
        context = _context(linked[documents], arrays["candidates"], base, settings)
        picks[mentions] = picked = choose(mentions, arrays | context)
        entities = arrays["candidates"][np.arange(len(picked)), picked] * (picked >= 0)
        for document, entity in zip(documents.tolist(), entities.tolist(), strict=True):
            if entity >= FIRST_ENTITY:
                row = linked[document, : settings.remembered]
                row[1:], row[0] = row[row != entity][: len(row) - 1], entity
    return picks


def _context(
    linked: Ints, candidates: Ints, base: KnowledgeBase, settings: NetworkSettings
) -> Arrays:
    """S as `linked`, S' as `neighbours`, and `ties` [M, c, TIES] between the candidates and S."""
    linked = _trimmed(linked)
    neighbours = np.sort(base.neighbours(linked, settings.neighbours).reshape(len(linked), -1))
    neighbours[:, 1:] *= neighbours[:, 1:] != neighbours[:, :-1]
    ours, theirs = np.broadcast_arrays(candidates[..., None], linked[:, None])  # [M, c, s]
    real = (ours >= FIRST_ENTITY) & (theirs > 0)
    out, back = np.zeros((2, *real.shape), np.float32)
    out[real], back[real] = (
        base.links_to(ours[real], theirs[real]),
        base.links_to(theirs[real], ours[real]),
    )
    either, count = np.maximum(out, back), np.count_nonzero(linked, 1)[:, None]
    rarity, recency = (
        1 / np.log(base.degrees[linked] + np.e)[:, None],
        0.7 ** np.arange(linked.shape[1]),
    )
    sums = np.log1p(
        [each.sum(-1) for each in (either, out * back, either * rarity, either * recency)]
    )
    tied = either.sum(-1) / count.clip(min=1)
    ties = [*sums, tied, tied - tied.max(1, keepdims=True), (real & (ours == theirs)).any(-1)]
    neighbours = _trimmed(np.sort(neighbours)[:, ::-1])
    return {
        "linked": linked,
        "neighbours": neighbours,
        "ties": np.stack(ties, -1, dtype=np.float32),
    }


def _trimmed(ids: Ints) -> Ints:
    return np.ascontiguousarray(ids[:, : max(FEWEST, int(np.count_nonzero(ids, 1).max()))])
