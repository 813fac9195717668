"""The sentences that a summary may take, scored, and what the user wishes of them."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from keygist.extraction.excerpt import Excerpt, gap_after
from keygist.extraction.focus import phrase_matches, topic_matches
from keygist.extraction.salience import Salience
from keygist.extraction.scorer import Scorer
from keygist.extraction.selection import Budget, Wishes
from keygist.features.sentences import sentence_tables
from keygist.features.tables import Flags
from keygist.search.guidance import Guidance, Request
from keygist.search.limits import Limit
from keygist.text.outline import Kind, Outline, Sentence, outline
from keygist.text.script import fold
from keygist.text.words import comparable, count_words, find_phrase

_MOST_SENTENCES = 15  # by default


class Source(NamedTuple):
    excerpts: list[Excerpt]
    salience: Salience
    scorer: Scorer


def score_sources(
    requests: Sequence[Request], scorer: Scorer, raw: bool = False
) -> list[Source | None]:
    """None for a text without sentences."""
    # Stage by stage over the documents, which keeps each stage's code in the CPU's cache.
    shapes = [outline(request.document) for request in requests]
    kept = [
        shape.sentences if raw else _candidates(shape, request.guidance)
        for shape, request in zip(shapes, requests, strict=True)
    ]
    vocabulary, token_ids = scorer.vocabulary, "token.id" in scorer.inputs
    tables = {
        i: sentence_tables(shapes[i], each, vocabulary, token_ids)
        for i, each in enumerate(kept)
        if each
    }
    logits = {index: scorer.score(each.arrays) for index, each in tables.items()}
    sources: list[Source | None] = [None] * len(requests)
    for index, each in tables.items():
        excerpts = [Excerpt(shapes[index].text, [sentence[:2]]) for sentence in kept[index]]
        sources[index] = Source(excerpts, Salience.of(each, logits[index]), scorer)
    return sources


class Pool:
    """Of one source or more, in their order."""

    def __init__(self, sources: Sequence[Source], guidance: Guidance) -> None:
        self.guidance = guidance
        self.excerpts = [excerpt for source in sources for excerpt in source.excerpts]
        self.salience = Salience.merged([source.salience for source in sources])
        self.wishes = Wishes(
            ~self._holding(guidance.avoid), 0.0, list(map(self._holding, guidance.require))
        )
        if focus := guidance.focus:
            named = phrase_matches(self.salience, focus, [self._holding([each]) for each in focus])
            topical = [topic_matches(source.salience, focus, source.scorer) for source in sources]
            self.wishes = self.wishes._replace(relevance=named + np.concatenate(topical))

    @cached_property
    def texts(self) -> list[str]:
        return [excerpt.text() for excerpt in self.excerpts]

    def default_limit(self) -> Limit:
        """One sentence for a paragraph, three for a news story, eight for a paper."""
        documents = len(self.salience.arrays["document.sentences"])
        words = self.salience.arrays["sentence.length"].sum()
        return Limit("sentences", min(_MOST_SENTENCES, max(documents, round(math.sqrt(words) / 8))))

    def budget(self, limit: Limit) -> Budget:
        none = np.zeros(len(self.excerpts))
        if limit.unit == "sentences":
            return Budget(limit.most, none + 1, none)
        if limit.unit == "words":
            return Budget(limit.most, np.array([count_words(fold(t)) for t in self.texts]), none)
        gaps = (
            [len(gap_after(text)) for text in self.texts]
            if self.excerpts[0].origin is None
            else none + 1
        )
        return Budget(limit.most, np.array(list(map(len, self.texts))), np.array(gaps))

    @cached_property
    def _searchable(self) -> tuple[str, list[int]]:
        texts = list(map(comparable, self.texts))
        return "\n".join(texts), list(accumulate(len(text) + 1 for text in texts))

    def _holding(self, phrases: Sequence[str]) -> Flags:
        """The sentences that hold any of the phrases."""
        found = np.zeros(len(self.excerpts), bool)
        for phrase in map(comparable, phrases):
            text, ends = self._searchable
            position = 0
            while (position := find_phrase(text, phrase, position)) >= 0:
                index = bisect_right(ends, position)
                found[index], position = True, ends[index]
        return found


def _candidates(shape: Outline, guidance: Guidance) -> list[Sentence]:
    """The body; and any other sentence that alone holds a required phrase."""
    body = shape.of_kind(Kind.BODY)
    if not guidance.require or len(body) == len(shape.sentences):
        return body

    def unmet(sentences: Sequence[Sentence]) -> list[str]:
        return guidance.unmet("\0".join(Excerpt(shape.text, [s[:2]]).text() for s in sentences))

    missing = set(unmet(body))
    others = (s for s in shape.sentences if missing and s.kind != Kind.BODY)
    return sorted({*body, *(each for each in others if missing.difference(unmet([each])))})
