"""An article's topic interaction graph (Li et al. 2019): keywords, joined by their sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import compress, pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keygist.config import TextSettings
from keygist.features.passage import Passage
from keygist.text.chinese_names import find_names
from keygist.text.english_names import name_runs
from keygist.text.stopwords import is_content
from keygist.text.textrank import best_words
from keygist.text.words import TERM, Word

WINDOW, KEYWORDS = 800, 10  # by default: the tokens read, and TextRank's words
_LEAST_COSINE = 0.001
_START, _TAG = attrgetter("start"), attrgetter("tag")


class Kind(IntEnum):
    """0 is padding."""

    TITLE = 1
    EMPTY = 2
    KEYWORD = 3
    SENTENCE = 4  # in the hierarchical baseline


TITLED = len(Kind) + 1  # the kind that the network is told, for a keyword that the title has


class Vertex(NamedTuple):
    kind: Kind
    name: range  # of the passage's tokens: the keyword
    sentences: list[range]
    titled: bool = False


def split_article(passage: Passage, body: int) -> tuple[range, list[range]]:
    """The title's tokens and each sentence's. With no title, the first sentence serves as one."""
    starts = [token.start for token in passage.tokens]
    first, last = bisect_left(starts, body), bisect_left(starts, passage.length)
    cuts = {bisect_left(starts, start) for start in passage.sentence_starts}
    bounds = sorted({first, last, *(cut for cut in cuts if first < cut < last)})
    sentences = [range(*pair) for pair in pairwise(bounds)]
    return range(first) or next(iter(sentences), range(0)), sentences


def topic_vertices(passage: Passage, body: int, settings: TextSettings) -> list[Vertex]:
    """Title, the keywords in order of appearance, and Empty if some sentence has no keyword.

    `body` is where the text begins, after the title.
    """
    title, sentences = split_article(passage, body)
    starts = [passage.tokens[sentence.start].start for sentence in sentences]
    keywords, covered = [], set()
    heading = passage.tokens[title.stop - 1].end if title and settings.title_words else 0
    for uses in _keywords(passage, settings, heading):
        in_text = [word for word in uses if body <= word.start < passage.length]
        held = sorted({bisect_right(starts, word.start) - 1 for word in in_text})
        name = tokens_of((in_text or uses)[0], passage)
        own = [sentences[index] for index in held]
        keywords.append(Vertex(Kind.KEYWORD, name, own, uses[0].start < heading))
        covered.update(held)
    rest = [sentence for index, sentence in enumerate(sentences) if index not in covered]
    empty = [Vertex(Kind.EMPTY, range(0), rest)] if rest else []
    keywords.sort(key=lambda vertex: vertex.name.start)
    return [Vertex(Kind.TITLE, range(0), [title]), *keywords, *empty]


def edge_weights(passage: Passage, vertices: list[Vertex], edges: str) -> NDArray[np.float32]:
    """[N, N]: the sentences that two vertices share, or the tf-idf cosine of their texts."""
    items: list[list[object]] = [
        [] if vertex.kind == Kind.TITLE else list(vertex.sentences) for vertex in vertices
    ]
    if edges == "tfidf":
        words = [t.word.text if t.start == t.word.start else None for t in passage.tokens]
        items = [
            [words[at] for sentence in vertex.sentences for at in sentence if words[at] and own]
            for vertex, own in zip(vertices, items, strict=True)
        ]
    numbers: dict[object, int] = {}
    columns = [[numbers.setdefault(item, len(numbers)) for item in own] for own in items]
    counts = np.array([np.bincount(own, minlength=len(numbers)) for own in columns], np.float32)
    if edges == "tfidf":
        counts *= 1 + np.log(len(vertices) / (counts > 0).sum(0))
        counts /= np.linalg.norm(counts, axis=1, keepdims=True).clip(min=1e-12)
    weights = counts @ counts.T
    np.fill_diagonal(weights, 0)
    return weights * (weights >= _LEAST_COSINE)


def terms_of(passage: Passage) -> dict[str, list[Word]]:
    """Each content word, and each name as one word, with its uses."""
    ends = dict(_names(passage))
    uses: dict[str, list[Word]] = {}
    reached = 0
    for word in passage.words:
        if word.start in ends and word.start >= reached:
            reached = ends[word.start]
            name = passage.folded[word.start : reached]
            uses.setdefault(name, []).append(Word(name, word.start, reached, TERM))
        elif word.start >= reached and is_content(word):
            uses.setdefault(word.text, []).append(word)
    return uses


def tokens_of(term: Word, passage: Passage) -> range:
    return range(*(bisect_left(passage.tokens, at, key=_START) for at in (term.start, term.end)))


def _keywords(passage: Passage, settings: TextSettings, heading: int) -> list[list[Word]]:
    """While there is room: the user's words, those before `heading`, TextRank's, common names."""
    central = best_words(passage.words, settings.textrank_words)
    marked = {token.word.start for token in compress(passage.tokens, passage.focus)}
    found = []
    for text, uses in terms_of(passage).items():
        wanted = bool(marked) and any(word.start in marked for word in uses)
        titled = uses[0].start < heading
        if wanted or titled or text in central or TERM in map(_TAG, uses):
            found.append(((not wanted, not titled, text not in central, -len(uses)), uses))
    found.sort(key=itemgetter(0))
    return [uses for _, uses in found[: settings.vertices - 2]]


def _names(passage: Passage) -> Iterator[tuple[int, int]]:
    yield from ((name.start, name.end) for name in find_names(passage.words))
    for run in name_runs(passage.text, passage.words):
        breaks = (
            n for n, (a, b) in enumerate(pairwise(run), 1) if passage.folded[a.end : b.start] != " "
        )
        for first, last in pairwise([0, *breaks, len(run)]):
            name = [word for word in run[first:last] if is_content(word)]
            # One capitalised word is a name only in mid-sentence.
            if name and (name[1:] or _follows_word(name[0], passage)):
                yield name[0].start, name[-1].end


def _follows_word(word: Word, passage: Passage) -> bool:
    return passage.folded[max(0, word.start - 2) : word.start].rstrip(" ").isalnum()
