"""Shortening a sentence by deletion: of its asides, or at the limit."""

import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from keygist.extraction.asides import find_asides
from keygist.extraction.excerpt import Excerpt
from keygist.text.script import fold
from keygist.text.sentences import Span
from keygist.text.stopwords import DANGLING, is_content
from keygist.text.words import MARK, comparable, find_phrase, iter_words, plain_words, stem

_KEPT = 0.5  # of the worth of a sentence's words, at least
_CLAUSE_MARKS = ",;:、—"


def compress(excerpt: Excerpt, worth: Mapping[str, float], keep: Sequence[str]) -> Excerpt:
    """Asides go, the least worthy first. `worth` is by stem; the phrases in `keep` stay."""
    [(offset, end)] = excerpt.stretches
    folded = fold(excerpt.source[offset:end]).replace("\n", " ")
    values = np.zeros(len(folded))
    for word in filter(is_content, iter_words(folded)):
        values[word.start] = 0.01 + sum(worth.get(stem(part), 0) for part in plain_words(word.text))
    guarded = [phrase for phrase in keep if find_phrase(comparable(folded), phrase) >= 0]
    kept = np.ones(len(folded), bool)
    for start, stop in sorted(find_asides(folded), key=lambda span: values[slice(*span)].mean()):
        trial = kept.copy()
        trial[start:stop] = False
        left = comparable("".join(itertools.compress(folded, trial)))
        if values @ trial >= _KEPT * values.sum() and all(
            find_phrase(left, p) >= 0 for p in guarded
        ):
            kept = trial
    edges = (offset + np.flatnonzero(np.diff(kept, prepend=False, append=False))).tolist()
    return excerpt.keeping(list(zip(edges[::2], edges[1::2], strict=True)))


def cut_to_fit(excerpt: Excerpt, fits: Callable[[str], bool], keep: Sequence[str]) -> Excerpt:
    """The longest run that fits and ends a clause, or failing that a word. It starts with the
    sentence, unless it must start later to hold a phrase of `keep`.
    """
    first, last = excerpt.stretches[0][0], excerpt.stretches[-1][1]
    folded = fold(excerpt.source[first:last])
    words = [
        w for w in iter_words(folded) if any(a <= first + w.start < b for a, b in excerpt.stretches)
    ]

    def run(start: int, end: int) -> Excerpt:
        clipped = [(max(a, first + start), min(b, first + end)) for a, b in excerpt.stretches]
        return excerpt.keeping([(a, b) for a, b in clipped if a < b])

    places = [(at, at + len(phrase)) for phrase in keep if (at := find_phrase(folded, phrase)) >= 0]
    wanted: Span = next((place for place in places if fits(run(*place).text())), (0, 0))
    pauses = [word.start for word in words if word.text in _CLAUSE_MARKS]
    openings = [0, *(pause + 1 for pause in pauses if pause < wanted[0]), wanted[0]]
    start = next(each for each in openings if fits(run(each, wanted[1]).text()))
    ends = []
    for word in words:
        if word.end > start and word.end >= wanted[1]:
            if not fits(run(start, word.end).text()):
                break
            if word.tag != MARK and word.text not in DANGLING:
                ends.append(word.end)
    longest = max([wanted[1], *ends])
    clauses = [p for p in pauses if max(wanted[1], (start + longest) // 2) <= p <= longest]
    return run(start, clauses[-1] if clauses else longest)
