"""The part of a document that a pretrained model reads."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from keygist.errors import KeygistError
from keygist.features.passage import Passage, read_passage
from keygist.pretrained.emphasis import emphasis
from keygist.pretrained.pieces import Pieces
from keygist.pretrained.writer import WORDS
from keygist.runtime.condensing import best_sentences, sentence_pool
from keygist.search.guidance import Guidance
from keygist.text.document import Document
from keygist.text.markup import as_one_line, hide_markup

_MOST_CHARS_A_TOKEN = 12


class Reading(NamedTuple):
    passage: Passage
    text: str  # as the model is given it
    tokens: list[int]
    condensed: bool
    emphasis: Sequence[float] = ()  # of each token; see pretrained.emphasis


def read(document: Document, guidance: Guidance, pieces: Pieces, window: int, raw: bool) -> Reading:
    """All of it; or its best sentences, if it is too long."""
    pool = sentence_pool(document, guidance) if guidance.focus else None

    def reading(text: str, condensed: bool) -> Reading:
        passage = read_passage(text, WORDS, sys.maxsize - 1, require=guidance.require)
        # Not the passage's text: a required phrase added there would be copied on its own.
        given = as_one_line(text) if condensed or not raw else text
        placed = pieces.placed(given, raw)
        tokens, ends = [id for id, _ in placed], [end for _, end in placed]
        stress = emphasis(pool, given, ends) if pool and guidance.focus else ()
        return Reading(passage, given, tokens, condensed, stress)

    text = document.text if raw else hide_markup(document.text)
    chars = _MOST_CHARS_A_TOKEN * window
    whole = reading(text, False) if _size(text) <= chars else None
    if whole and len(whole.tokens) <= window:
        return whole
    if whole:
        chars = _size(text) * window // len(whole.tokens)
    pool = pool or sentence_pool(document, guidance)
    while True:
        kept = (pool and best_sentences(pool, chars)) or _opening(text, chars)
        found = reading(kept, _size(kept) < _size(text))
        if len(found.tokens) <= window:
            return found
        if not chars:
            raise KeygistError(f"the model's task prefix fills its window of {window} tokens")
        chars = min(chars, _size(kept)) * window // (len(found.tokens) + 8)


def _size(text: str) -> int:
    return len(as_one_line(text))


def _opening(text: str, chars: int) -> str:
    """For a text of which no sentence fits."""
    end = len(text) - len(text.lstrip()) + chars
    space = text.rfind(" ", end - chars // 4, end + 1)
    return text[: space if space > 0 else end]
