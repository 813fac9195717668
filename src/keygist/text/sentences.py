"""Sentence boundaries, as offsets into the original text."""

import re
from collections.abc import Iterator

import sentencex

from keygist.text.script import HAN, Language, detect_language

Span = tuple[int, int]

# A line break ends a sentence unless the text looks wrapped: it goes on in lower case, or a
# long line stops in the middle of a clause.
_OPEN_END = re.compile(f"[\\w,，、{HAN}]")
_WRAPPED_WIDTH = {"en": 55, "zh": 30}
_LIST_ITEM = re.compile(r"[-*+•▪●■◆] |\d{1,2}(?:[.)] |、)|\[\d{1,3}\]")
_GAP = re.compile(r"[\r\n]\s*")

_WINDOW = 8000  # characters split at a time: sentencex's time grows faster than its input
# sentencex never splits inside quotes or brackets, so one left open can swallow pages.
_SUSPECT = {"en": 320, "zh": 160}
_ENCLOSING = re.compile("[\"'`“”‘’「」『』()（）\\[\\]《》]")
_CLOSERS = re.compile("[\"'”’」』)）\\]》]*")
_LONGEST = {"en": 1200, "zh": 400}  # past this, a sentence is cut at a clause, a space or anywhere
_PAUSES = (";；", ",，", " ")
_FINISHED = re.compile("[.!?。！？…．][\"'”’」』)）\\] \u2063]*$")


def split_sentences(text: str) -> list[Span]:
    """Each sentence's half-open span, without the white space round it."""
    paragraphs = split_paragraphs(text, detect_language(text), 0, len(text))
    return [span for spans in paragraphs for span in spans]


def split_paragraphs(text: str, language: Language, start: int, end: int) -> Iterator[list[Span]]:
    """The sentences of each paragraph of `text[start:end]`."""
    for first, last in _blocks(text, start, end, _WRAPPED_WIDTH[language]):
        block = text[first:last].replace("\r", " ").replace("\n", " ")
        yield [(first + a, first + b) for a, b in _sentences(block, language)]


def is_finished(text: str, start: int, end: int) -> bool:
    """Whether the sentence ends in a full stop or the like."""
    return text[end - 1] in ".。" or _FINISHED.search(text, max(start, end - 8), end) is not None


def _blocks(text: str, start: int, end: int, wrapped_width: int) -> Iterator[Span]:
    line_start = start
    for gap in _GAP.finditer(text, start, end):
        line = text[line_start : gap.start()].rstrip()
        line_start = gap.end()
        blank_line = len(gap.group().replace("\r\n", "\n").replace(" ", "")) > 1
        runs_on = len(line) >= wrapped_width and _OPEN_END.match(line[-1])
        goes_on = runs_on or text[line_start : line_start + 1].islower()
        if blank_line or not goes_on or _LIST_ITEM.match(text, line_start):
            yield start, gap.start()
            start = line_start
    yield start, end


def _sentences(block: str, language: Language) -> Iterator[Span]:
    position = 0
    while position < len(block):
        window = block[position : position + _WINDOW]
        cuts = _cuts(window, language)
        if position + _WINDOW < len(block) and len(cuts) > 1:
            cuts.pop()  # the last sentence may go on in the next window
        start = 0
        for cut in cuts:
            sentence = window[start:cut]
            if stripped := sentence.strip():
                first = position + start + len(sentence) - len(sentence.lstrip())
                yield first, first + len(stripped)
            start = cut
        position += start


def _cuts(window: str, language: Language) -> list[int]:
    """Where each sentence ends; the last is the window's end."""
    cuts = [0]
    for end in _boundaries(window, language):
        start = cuts[-1]
        if end - start > _SUSPECT[language]:
            opened = _ENCLOSING.sub(" ", window[start:end])
            for inner in _boundaries(opened, language):
                stop = start + len(opened[:inner].rstrip())
                closers = _CLOSERS.match(window, stop, end)
                _add_cut(cuts, closers.end() if closers else stop, window, _LONGEST[language])
            cuts[-1] = end if len(cuts) > 1 and cuts[-1] > start else cuts[-1]
        _add_cut(cuts, end, window, _LONGEST[language])
    return cuts[1:]


def _boundaries(text: str, language: Language) -> list[int]:
    ends = [found["end_index"] for found in sentencex.get_sentence_boundaries(language, text)]
    return [*ends[:-1], len(text)]


def _add_cut(cuts: list[int], end: int, window: str, longest: int) -> None:
    while end - cuts[-1] > longest:
        low, high = cuts[-1] + longest // 4, cuts[-1] + longest
        pauses = (max(window.rfind(mark, low, high) for mark in marks) for marks in _PAUSES)
        cuts.append(next((pause + 1 for pause in pauses if pause >= 0), high))
    if end > cuts[-1]:
        cuts.append(end)
