"""ROUGE's counts for one candidate and one reference."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

from rapidfuzz.distance import LCSseq

from keygist.metrics.tokens import Sentences

METRICS = ("rouge1", "rouge2", "rouge4", "rougeL", "rougeLsum")

Counts = tuple[int, int, int]  # shared, in the candidate, in the reference


def count_matches(candidate: Sentences, reference: Sentences) -> list[Counts]:
    """In the order of `METRICS`."""
    ours, theirs = list(chain(*candidate)), list(chain(*reference))
    sizes = len(ours), len(theirs)
    our_counts = Counter(ours)
    common = LCSseq.similarity(ours, theirs)
    one_each = len(candidate) == len(reference) == 1
    union = common if one_each else _clipped(_union_lcs(candidate, reference), our_counts)
    return [
        (_clipped(theirs, our_counts), *sizes),
        _ngram_counts(ours, theirs, 2),
        _ngram_counts(ours, theirs, 4),
        (common, *sizes),
        (union, *sizes),
    ]


def _clipped(items: Sequence[Hashable], allowed: Counter) -> int:  # type: ignore[type-arg]
    """How many of the items can be paired off with the counted ones."""
    left = dict(allowed)
    hits = 0
    for item in filter(left.get, items):
        left[item] -= 1
        hits += 1
    return hits


def _ngram_counts(ours: list[int], theirs: list[int], n: int) -> Counts:
    a = list(zip(*[ours[i:] for i in range(n)], strict=False))
    b = list(zip(*[theirs[i:] for i in range(n)], strict=False))
    distinct = set(b)
    shared = len(distinct.intersection(a)) if len(distinct) == len(b) else _clipped(a, Counter(b))
    return shared, len(a), len(b)


def _union_lcs(candidate: Sentences, reference: Sentences) -> list[int]:
    """The reference tokens on a longest common subsequence with some candidate sentence.

    Bit-parallel (Hyyrö 2004): one integer holds a column of the table for all the reference's
    sentences, with a spare bit after each to absorb carries. Ties break as in rouge-score.
    """
    positions: dict[int, int] = {}
    flat: list[int] = []
    fields = []
    for sentence in reference:
        bit = start = 1 << len(flat)
        for token in sentence:
            positions[token] = positions.get(token, 0) | bit
            bit <<= 1
        fields.append(bit - start)
        flat += sentence
        flat.append(-1)
    everywhere = sum(fields)
    taken = set()
    for sentence in candidate:
        level, columns = everywhere, []  # a bit of `level` is clear where the column steps up
        previous: int | None = 0
        for matches in map(positions.get, sentence):
            if matches:
                grown = level & matches
                level = ((level + grown) | (level - grown)) & everywhere
                columns.append((matches, everywhere ^ level))
            elif previous:  # a run of unmatched tokens acts as one
                columns.append((0, everywhere ^ level))
            previous = matches
        columns.reverse()
        for rows in fields:  # walk back from the corner; `rows` are those still above
            for matches, steps in columns:
                if not steps & rows:
                    break
                row = ((matches | steps) & rows).bit_length() - 1
                if matches >> row & 1:
                    taken.add(row)
                    rows &= (1 << row) - 1
                else:
                    rows &= (2 << row) - 1
    return [flat[row] for row in taken]
