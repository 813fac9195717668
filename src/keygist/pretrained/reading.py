"""The part of a document that a pretrained model reads."""

import sys
from typing import NamedTuple

import numpy as np

from keygist.errors import KeygistError
from keygist.features.passage import Passage, read_passage
from keygist.pretrained.pieces import Pieces
from keygist.pretrained.writer import WORDS
from keygist.runtime.condensing import best_sentences, sentence_pool
from keygist.search.guidance import Guidance
from keygist.text.document import Document
from keygist.text.markup import as_one_line, hide_markup
from keygist.text.script import detect_language

_FOCUSED_CHARS = {"en": 800, "zh": 250}
_FOCUSED_SHARE = 0.6  # at most, so that a short text is steered too
_TOUCHED = 0.1  # the relevance from which a text has something to say on the focus
_MOST_CHARS_A_TOKEN = 12


class Reading(NamedTuple):
    passage: Passage
    text: str  # as the model is given it
    tokens: list[int]
    condensed: bool


def read(document: Document, guidance: Guidance, pieces: Pieces, window: int, raw: bool) -> Reading:
    """All of it; or its best sentences, if it is too long or there is a focus."""

    def reading(text: str, condensed: bool) -> Reading:
        passage = read_passage(text, WORDS, sys.maxsize - 1, require=guidance.require)
        # Not the passage's text: a required phrase added there would be copied on its own.
        given = as_one_line(text) if condensed or not raw else text
        return Reading(passage, given, pieces.read(given, raw), condensed)

    text = document.text if raw else hide_markup(document.text)
    chars = _MOST_CHARS_A_TOKEN * window
    whole = reading(text, False) if _size(text) <= chars else None
    fits = whole is not None and len(whole.tokens) <= window
    pool = sentence_pool(document, guidance) if guidance.focus or not fits else None
    if pool and np.max(pool.wishes.relevance) >= _TOUCHED:
        share = max(_FOCUSED_SHARE * _size(text), *(len(each) for each in pool.texts[:50]))
        chars = int(min(_FOCUSED_CHARS[detect_language(text)], share))
    elif whole and fits:
        return whole
    elif whole:
        chars = _size(text) * window // len(whole.tokens)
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
