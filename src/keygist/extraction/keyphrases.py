"""A document's keywords: the best candidates that do not say the same thing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from keygist.extraction.focus import focus_words
from keygist.extraction.scorer import Scorer
from keygist.features.candidates import WHOLE, Occurrences, find_candidates
from keygist.features.phrase_tokens import ALONE, Tokens, read_tokens
from keygist.features.tables import Floats, Ints, number
from keygist.result import Keyword, Result
from keygist.search.guidance import Request
from keygist.search.limits import Limit
from keygist.text.boilerplate import find_datelines
from keygist.text.markup import HIDDEN
from keygist.text.outline import Outline, outline
from keygist.text.terms import Terms
from keygist.text.textrank import textrank
from keygist.text.words import comparable, stem

_FREE = 0.4  # more of a phrase's occurrences than this must touch no better keyword
_TERM_BONUS, _FOCUS_BONUS = 2.0, 6.0  # added to a logit


_Scored = tuple[Occurrences, Floats]  # and a score for each phrase


def find_keywords(
    requests: Sequence[Request], scorer: Scorer | None, top: int, terms: Terms, stop: Terms
) -> list[Result]:
    """With no `scorer`, by TextRank alone."""
    if scorer is None and len(requests) > 1:  # it runs until all of a graph has settled
        return [
            result for each in requests for result in find_keywords([each], None, top, terms, stop)
        ]
    shapes = [outline(request.document) for request in requests]
    barred = [
        find_datelines(shape.folded)
        + stop.places(shape.folded)
        + Terms(request.guidance.avoid).places(shape.folded)
        for request, shape in zip(requests, shapes, strict=True)
    ]
    tokens = read_tokens(shapes, terms, barred)
    scored = _by_ranker(tokens, scorer, requests) if scorer else _by_textrank(tokens, top)
    if scored is None:
        return [_result(*each, iter(()), top) for each in zip(requests, shapes, strict=True)]
    found, scores = scored
    start, _ = found.firsts
    document = tokens.document[start]
    order = np.lexsort([start, -scores, document])  # ties go to the earlier phrase
    edges = pairwise(document[order].searchsorted(np.arange(len(requests) + 1)))
    return [
        _result(
            request, shape, _best(tokens, scored, order[a:b], shape, request.guidance.limit), top
        )
        for request, shape, (a, b) in zip(requests, shapes, edges, strict=True)
    ]


def _by_ranker(tokens: Tokens, scorer: Scorer, requests: Sequence[Request]) -> _Scored | None:
    """Scores are shares of 1 over a document's candidates."""
    if (candidates := find_candidates(tokens, scorer.vocabulary)) is None:
        return None
    arrays, found = candidates
    (start, end), document = found.firsts, arrays["phrase.document"]
    logits = scorer.score(arrays)["phrase"] + _TERM_BONUS * (tokens.place[start] == ALONE)
    # Authors' keywords are often one word of a term, where readers want all of it.
    whole = np.log(end - start) + arrays["phrase.features"][:, WHOLE] / 2
    logits += scorer.settings.whole_phrases * whole
    if any(request.guidance.focus for request in requests):
        wanted = [
            {stem(word) for phrase in request.guidance.focus for word in focus_words(phrase)}
            for request in requests
        ]
        owned = zip(tokens.words, tokens.document.tolist(), strict=True)
        focused = np.cumsum([0, *(stem(word.text) in wanted[owner] for word, owner in owned)])
        logits += _FOCUS_BONUS * (focused[end] > focused[start])
    weights = np.exp(logits.clip(max=500))
    return found, weights / np.bincount(document, weights)[document]


def _by_textrank(tokens: Tokens, top: int) -> _Scored | None:
    """As published: the best third of the words, joined into phrases where they are neighbours."""
    vertices, stems = tokens.vertex & (tokens.position >= 0), tokens.stem
    if not vertices.any():
        return None
    ranks = textrank(stems, vertices, tokens.mark).round(9)
    words = np.array(list(dict.fromkeys(stems[vertices].tolist())))
    # A third of a long text's words would join into whole clauses.
    most = min(max(top, len(words) // 3), 3 * max(top, 10))
    best = words[np.argsort(-ranks[words], kind="stable")[:most]]
    kept = np.isin(stems, best) & vertices
    free = kept & (tokens.place != ALONE)
    joins = np.append(False, free[:-1] & free[1:])  # the token before it
    starts, ends = np.flatnonzero(kept & ~joins), np.flatnonzero(kept & ~np.roll(joins, -1)) + 1
    keys, phrases = number([tuple(stems[a:b].tolist()) for a, b in zip(starts, ends, strict=True)])
    order, bounds = phrases.argsort(kind="stable"), np.append(0, np.bincount(phrases).cumsum())
    scores = np.array([ranks[list(key)].mean() for key in keys])
    return Occurrences(starts[order], ends[order], bounds), scores


def _result(request: Request, shape: Outline, best: Iterator[Keyword], top: int) -> Result:
    keywords: dict[str, Keyword] = {}
    unmet = []
    for members in request.guidance.require:
        places = Terms(members).places(shape.folded)
        if places and len(keywords) < top:
            text = request.document.text[slice(*places[0])]
            keywords[comparable(text)] = Keyword(text, 1.0, *places[0])
        else:
            unmet.append(members[0])
    while len(keywords) < top and (keyword := next(best, None)):
        keywords.setdefault(comparable(keyword.text), keyword)
    return Result(request.id, list(keywords.values()), unmet=unmet)


def _best(
    tokens: Tokens, scored: _Scored, order: Ints, shape: Outline, limit: Limit | None
) -> Iterator[Keyword]:
    """One document's phrases in the given order, less those that overlap an earlier one."""
    (starts, ends, bounds), scores = scored
    words, text = tokens.words, shape.text
    taken: set[int] = set()
    for phrase in order:
        own = slice(bounds[phrase], bounds[phrase + 1])
        places = list(map(range, starts[own].tolist(), ends[own].tolist(), strict=True))
        if sum(map(taken.isdisjoint, places)) <= _FREE * len(places):
            continue
        spans = [
            (words[p[0]].start, words[p[-1]].end) for p in places if tokens.position[p[0]] >= 0
        ]
        spans = [(a, b) for a, b in spans if HIDDEN not in text[a:b]]
        if spans and not (limit and limit.size(shape.folded[slice(*spans[0])], ()) > limit.most):
            taken.update(*places)
            start, end = next(((a, b) for a, b in spans if "\n" not in text[a:b]), spans[0])
            yield Keyword(text[start:end], round(scores.item(phrase), 4), start, end)
