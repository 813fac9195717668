"""The tokens that keywords are made of, for several documents in one sequence.

Each document gives its title's words and then its text's, with a mark after every sentence.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from keygist.features.source import tag_id
from keygist.features.tables import Flags, Ints, group, word_hash
from keygist.text.outline import Kind, Outline
from keygist.text.script import fold, is_han
from keygist.text.sentences import Span
from keygist.text.stopwords import STOPWORDS
from keygist.text.terms import Terms
from keygist.text.textrank import is_vertex
from keygist.text.words import MARK, TERM, Word, fold_phrase, stem

# Where in a phrase a token may stand. One with an even number can lengthen a phrase at either end.
ANYWHERE, INSIDE, NOT_ALONE, NOWHERE, ALONE = 0, 1, 2, 3, 5

_LINKS = frozenset("of and 's 的 与 和 - /".split())
_CHINESE_FUNCTION_TAGS = frozenset("c e o p r u uj ul uz y".split())
_LONGEST_WORD = 50
_RECORD = struct.Struct("=8i")


class Tokens(NamedTuple):
    words: list[Word]
    bounds: Ints  # document d has tokens bounds[d] to bounds[d + 1]
    document: Ints
    position: Ints  # in its text; a title's tokens have negative ones
    stem: Ints  # numbers each document's distinct stems, apart from other documents'
    place: Ints
    vertex: Flags  # of TextRank's graph
    mark: Flags
    tag: Ints
    size: Ints  # characters
    hashes: Ints  # [T, 3]: of the stem, the beginning and the ending


def read_tokens(
    outlines: Sequence[Outline], terms: Terms, barred: Sequence[Sequence[Span]] = ()
) -> Tokens:
    """No phrase will touch a token that lies in one of its document's `barred` spans."""
    words: list[Word] = []
    records: list[bytes] = []
    bounds, text_starts = [0], []
    for outline in outlines:
        title = outline.title if outline.title_given else ""
        for text, folded, spans in (
            (title, fold(title), [(0, len(title))]),
            (outline.text, outline.folded, [each[:2] for each in outline.of_kind(Kind.LABEL)]),
        ):
            first = len(words)
            for start, end in spans:
                words += terms.words(folded, start, end)
                words.append(Word("", end, end, MARK))
            records += [_record(text[word.start : word.end], word.tag) for word in words[first:]]
        text_starts.append(first)
        bounds.append(len(words))
    table = np.frombuffer(b"".join(records), np.int32).reshape(-1, 8)
    place, vertex, mark, tag, size = table[:, :5].T.astype(np.int64)
    for index, banned in enumerate(barred):
        if banned:
            own = slice(text_starts[index], bounds[index + 1])
            place[own][_touched(words[own], banned, len(outlines[index].text))] = NOWHERE
    document = np.repeat(np.arange(len(outlines)), np.diff(bounds))
    position = np.arange(len(words)) - np.array(text_starts)[document]
    stems = group(document << 31 | table[:, 5])[1]
    vertices = (vertex > 0) & (place != NOWHERE)
    return Tokens(
        words,
        np.array(bounds),
        document,
        position,
        stems,
        place,
        vertices,
        mark > 0,
        tag,
        size,
        table[:, 5:].astype(np.int64),
    )


def _touched(words: list[Word], spans: Sequence[Span], length: int) -> Flags:
    covered = np.zeros(length + 1, np.int32)
    for start, end in spans:
        covered[start + 1 : end + 1] = 1
    before, through = covered.cumsum()[[(word.start, word.end) for word in words]].reshape(-1, 2).T
    return np.greater(through, before)


@lru_cache(maxsize=1 << 15)
def _record(written: str, tag: str) -> bytes:
    word = fold_phrase(written) or "."  # the mark after a sentence is not written
    han = is_han(word[-1])
    parts = (word, word[0], word[-1]) if han else (stem(word), word[:3], word[-3:])
    traits = _place(written, word, tag), is_vertex(word, tag), tag == MARK, tag_id(written, tag)
    return _RECORD.pack(*traits, len(word), *map(word_hash, parts))


def _place(written: str, word: str, tag: str) -> int:
    if tag == TERM:
        return ALONE
    if word in _LINKS:
        return INSIDE
    if tag == MARK or tag in _CHINESE_FUNCTION_TAGS or len(word) > _LONGEST_WORD:
        return NOWHERE
    character = len(word) == 1 and is_han(word)
    if word in STOPWORDS and not (len(word) > 1 and written.isupper()):  # as in US and WHO
        # A single character may be a prefix, as in 不确定性 and 中小学.
        return NOT_ALONE if character and word not in "了着是在" else NOWHERE
    if character:
        return ANYWHERE if tag.startswith(("n", "x")) else NOT_ALONE
    return ANYWHERE if len(word) > 1 and any(map(str.isalpha, word)) else NOT_ALONE
