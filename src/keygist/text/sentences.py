"""Sentence boundaries, as offsets into the original text."""

import re

import sentencex

from keygist.text.script import HAN, detect_language

Span = tuple[int, int]

# A line break ends a sentence unless the text looks wrapped: it goes on in lower case, or a
# long line stops in the middle of a clause.
_OPEN_END = re.compile(f"[\\w,，、{HAN}]")
_WRAPPED_WIDTH = {"en": 55, "zh": 30}


def split_sentences(text: str) -> list[Span]:
    """Each sentence's half-open span, without the white space round it."""
    language = detect_language(text)
    spans = []
    for start, end in _blocks(text, _WRAPPED_WIDTH[language]):
        block = text[start:end].replace("\r", " ").replace("\n", " ")
        for found in sentencex.get_sentence_boundaries(language, block):
            sentence = block[found["start_index"] : found["end_index"]]
            if stripped := sentence.strip():
                first = start + found["start_index"] + len(sentence) - len(sentence.lstrip())
                spans.append((first, first + len(stripped)))
    return spans


def _blocks(text: str, wrapped_width: int) -> list[Span]:
    blocks = []
    start = line_start = 0
    for gap in re.finditer(r"[\r\n]\s*", text):
        line = text[line_start : gap.start()].rstrip()
        line_start = gap.end()
        blank_line = len(gap.group().replace("\r\n", "\n").replace(" ", "")) > 1
        runs_on = len(line) >= wrapped_width and _OPEN_END.match(line[-1])
        if blank_line or not (runs_on or text[line_start : line_start + 1].islower()):
            blocks.append((start, gap.start()))
            start = line_start
    return [*blocks, (start, len(text))]
