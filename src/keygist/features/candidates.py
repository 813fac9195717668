"""The tables of a keyword ranker, made for several documents at once: they are short, and NumPy's
cost is mostly by the call.

    token       those of features.phrase_tokens that are in or beside an occurrence
    occurrence  each stretch of up to five tokens that could be a keyword
    member      each (occurrence, token)
    phrase      each document's distinct occurrences, by stems; not those of its title alone
"""

from typing import NamedTuple

import numpy as np

from keygist.features.batch import Arrays
from keygist.features.phrase_tokens import ALONE, ANYWHERE, INSIDE, NOWHERE, Tokens
from keygist.features.tables import BUCKETS, PRIME, Flags, Floats, Ints, columns
from keygist.features.vocabulary import Vocabulary
from keygist.text.textrank import textrank

TOKEN_FEATURES, PHRASE_FEATURES, FACETS = 7, 22, 6
WHOLE = 0  # the phrase feature: its share of occurrences with a mark or stop word on each side

_LONGEST = 5
# A ranker sees this much of a very long document, though counts are of all of it.
_MOST_PHRASES, _MOST_OCCURRENCES = 5000, 20


class Occurrences(NamedTuple):
    """In order of document, of phrase and of position."""

    starts: Ints  # in the tokens
    ends: Ints
    bounds: Ints  # phrase p has occurrences bounds[p] to bounds[p + 1]

    @property
    def firsts(self) -> tuple[Ints, Ints]:
        """The start and the end of each phrase's first occurrence."""
        return self.starts[self.bounds[:-1]], self.ends[self.bounds[:-1]]

    @property
    def counts(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def phrases(self) -> Ints:
        return np.arange(len(self.bounds) - 1).repeat(self.counts)

    def members(self) -> tuple[Ints, Ints]:
        """The occurrence and the token of each."""
        sizes = self.ends - self.starts
        owners = np.repeat(np.arange(len(sizes)), sizes)
        return owners, np.arange(len(owners)) + (self.ends - sizes.cumsum())[owners]


def find_candidates(tokens: Tokens, vocabulary: Vocabulary) -> tuple[Arrays, Occurrences] | None:
    """None when no text has a phrase to offer."""
    found, keys = _occurrences(tokens)
    counts, (start, end) = found.counts, found.firsts
    wanted = tokens.position[found.starts[found.bounds[1:] - 1]] >= 0
    if not wanted.any():
        return None
    document = tokens.document[start]
    for crowded in np.flatnonzero(np.bincount(document, wanted) > _MOST_PHRASES):
        merit = wanted * counts * (end - start) * (document == crowded)
        surplus = np.argsort(-merit, kind="stable")[_MOST_PHRASES:]
        wanted[surplus[merit[surplus] > 0]] = False

    stem_counts = np.log(np.bincount(tokens.stem))[tokens.stem]
    ranks = textrank(tokens.stem, tokens.vertex, tokens.mark, rounds=6)[tokens.stem]
    features = _phrase_features(
        tokens, _subset(found, wanted, len(tokens.stem)), stem_counts, ranks
    )
    found = _subset(found, wanted, _MOST_OCCURRENCES)
    owners, members = found.members()
    near = np.zeros(len(tokens.stem), bool)
    near[members] = near[found.starts - 1] = near[found.ends] = True
    read, row = np.flatnonzero(near), near.cumsum() - 1
    rows, in_title = np.arange(len(read)), tokens.position < 0
    return {
        "document.phrases": np.bincount(document[wanted]),
        "token.id": vocabulary.look_up([tokens.words[each].text for each in read.tolist()]),
        "token.tag": tokens.tag[read],
        "token.previous_token": np.maximum(rows - 1, 0),
        "token.next_token": np.minimum(rows + 1, rows[-1]),
        "token.features": columns(
            len(read),
            tokens.place[read] == NOWHERE,
            tokens.place[read] == INSIDE,
            np.log1p(tokens.size[read]) - 1,
            stem_counts[read],
            np.log(ranks[read]),
            np.bincount(tokens.stem, in_title)[tokens.stem[read]] > 0,
            in_title[read],
        ),
        "member.occurrence": owners,
        "member.token": row[members],
        "occurrence.first_token": row[found.starts],
        "occurrence.last_token": row[found.ends - 1],
        "occurrence.phrase": found.phrases,
        "phrase.document": document[wanted],
        "phrase.occurrences": found.counts.astype(np.float32),
        "phrase.buckets": _facets(tokens.hashes, *found.firsts, keys[wanted]),
        "phrase.features": features,
    }, found


def _occurrences(tokens: Tokens) -> tuple[Occurrences, Ints]:
    """Also each phrase's hash. Stretches grow a token at a time, so dead ends cost nothing."""
    place, hashes = tokens.place, tokens.hashes[:, 0]
    growing = np.flatnonzero(place % 2 == 0)
    keys, lowest, linked = hashes[growing], place[growing], np.zeros(len(growing), bool)
    alone = np.flatnonzero((place == ANYWHERE) | (place == ALONE))
    found = [(alone, alone + 1, hashes[alone])]
    for extra in range(1, _LONGEST):  # every sentence ends in a mark, which stops a stretch
        added = place[growing + extra]
        goes_on = np.flatnonzero((added < NOWHERE) & ~(linked & (added == INSIDE)))
        growing, added = growing[goes_on], added[goes_on]
        keys = keys[goes_on] * PRIME + hashes[growing + extra]
        lowest, linked = np.minimum(lowest[goes_on], added), linked[goes_on] | (added == INSIDE)
        done = (added != INSIDE) & (lowest == ANYWHERE)
        found.append((growing[done], growing[done] + extra + 1, keys[done]))
    starts, ends, keys = map(np.concatenate, zip(*found, strict=True))
    keys &= (1 << 48) - 1
    owned = tokens.document[starts] << 48 | keys
    order = owned.argsort(kind="stable")
    owned, edges = owned[order], np.ones(len(order) + 1, bool)
    edges[1:-1] = owned[1:] != owned[:-1]
    bounds = np.flatnonzero(edges)
    return Occurrences(starts[order], ends[order], bounds), keys[order[bounds[:-1]]]


def _subset(found: Occurrences, wanted: Flags, most: int) -> Occurrences:
    """The first `most` occurrences of each wanted phrase."""
    if wanted.all() and found.counts.max() <= most:
        return found
    phrases = found.phrases
    kept = wanted[phrases] & (np.arange(len(phrases)) - found.bounds[phrases] < most)
    bounds = np.append(0, np.minimum(found.counts, most)[wanted].cumsum())
    return Occurrences(found.starts[kept], found.ends[kept], bounds)


def _facets(hashes: Ints, start: Ints, end: Ints, keys: Ints) -> Ints:
    """[P, FACETS]: the phrase; its first, middle and last word; how it begins and how it ends."""
    places = np.column_stack([start, (start + end) // 2, end - 1, start, end - 1])
    parts = hashes[places, [0, 0, 0, 1, 2]] + PRIME * np.arange(5)
    parts += (end - start == 1)[:, None]  # a word alone is another matter than in a phrase
    return np.column_stack([keys, parts]) & (BUCKETS["phrase"] - 1)


def _phrase_features(
    tokens: Tokens, found: Occurrences, stem_counts: Floats, ranks: Floats
) -> Floats:
    (starts, ends, bounds), phrases, (start, end) = found, found.phrases, found.firsts
    counts, size = found.counts, end - start
    owners, members = Occurrences(start, end, bounds).members()
    free, log_counts = tokens.place % 2 == 0, np.log(counts)
    length = tokens.position[tokens.bounds[1:] - 1][tokens.document[start]] + 1
    in_title = np.bincount(phrases, tokens.position[starts] < 0).astype(np.int64)
    first = tokens.position[starts[bounds[:-1] + in_title]]

    def total(values: Floats | Ints) -> Floats:  # over the phrase's tokens
        return np.bincount(owners, values[members])

    def share(values: Flags) -> Floats:  # of its occurrences
        return np.bincount(phrases, values) / counts

    def bound(neighbours: Ints) -> Floats:
        """The share of its occurrences that are beside the same word as its first."""
        beside = tokens.stem[neighbours]
        return share(free[neighbours] & (beside == beside[bounds[phrases]]))

    opens, closes = ~free[starts - 1], ~free[ends]
    return columns(
        len(counts),
        share(opens & closes),
        share(opens),
        share(closes),
        bound(starts - 1),
        bound(ends),
        *(size == each for each in range(1, _LONGEST)),
        np.log(total(tokens.size)) - 1.5,
        log_counts,
        counts > 1,
        np.log(length) - 5,
        np.log1p(first) / 2 - 1.5,
        first / length,
        tokens.position[starts[bounds[1:] - 1]] / length,
        in_title > 0,
        total(stem_counts) / size,
        log_counts - stem_counts[start],
        log_counts - stem_counts[end - 1],
        total(np.log(ranks)) / size,
        total(ranks) / 3,
    )
