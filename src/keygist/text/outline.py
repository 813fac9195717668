"""A document's sentences, the sections they stand in, and which of them are its body."""

import re
from enum import IntEnum
from typing import NamedTuple

from keygist.text.boilerplate import find_boilerplate
from keygist.text.document import Document
from keygist.text.headings import Heading, Role, find_headings, opens_link_list, role_of
from keygist.text.markup import HIDDEN, hide_markup
from keygist.text.script import Language, detect_language, fold
from keygist.text.sentences import Span, is_finished, split_paragraphs

_BULLET = re.compile(
    rf"(?:[-*+•·▪●■◆>]\s+|[•▪●■◆]|\[[ x]\] |#{{1,6}} |\d{{1,2}}[.)] +|\d{{1,2}}、|[\s{HIDDEN}])+"
)
_ENTRY = re.compile(r"fig|table|[图表]|\[\d|©|[a-z'-]+, [a-z]\.")
_WORDY = re.compile(r"[^\W_]")
_FRAGMENT = {"en": 60, "zh": 20}  # characters, under which a line with no full stop is a label
_TITLE = {"en": 120, "zh": 45}


class Kind(IntEnum):
    BODY = 0
    LABEL = 1  # a heading, a byline, a table cell
    BOILERPLATE = 2


class Sentence(NamedTuple):
    start: int
    end: int
    section: int
    paragraph: int
    kind: Kind


class Outline(NamedTuple):
    text: str  # with markup hidden
    folded: str
    language: Language
    title: str  # the document's, or else the label that opens its text
    title_given: bool
    headings: list[str]  # one a section; none when the sections are just paragraphs
    sentences: list[Sentence]

    def of_kind(self, worst: Kind) -> list[Sentence]:
        """The sentences of this kind or a better one; failing that, of the best kind there is."""
        worst = max(worst, min((each.kind for each in self.sentences), default=worst))
        return [each for each in self.sentences if each.kind <= worst]


def outline(document: Document) -> Outline:
    shown = hide_markup(document.text)
    text = shown.replace("\xa0", " ").replace("\u3000", " ")  # for finding the structure
    folded, language = fold(text), detect_language(text)
    if document.sections:
        headings = [Heading(start, start, heading) for start, heading in document.sections]
    else:
        headings = find_headings(text)
    if not headings or headings[0].start:
        headings.insert(0, Heading(0, 0, ""))
    headed = any(heading.text for heading in headings) or len(document.sections) > 1

    sentences: list[Sentence] = []
    paragraph = 0
    ends = [heading.start for heading in headings[1:]] + [len(text)]
    for section, (heading, end) in enumerate(zip(headings, ends, strict=True)):
        if heading.end > heading.start:
            start = text.index(heading.text, heading.start)
            sentences.append(Sentence(start, start + len(heading.text), section, -1, Kind.LABEL))
        kind = Kind.BOILERPLATE if role_of(heading.text) == Role.BACK_MATTER else Kind.BODY
        for spans in split_paragraphs(text, language, heading.end, end):
            paragraph += 1
            if kind and opens_link_list(heading.text) and _is_prose(text, spans):
                kind = Kind.BODY
            place = section if headed else paragraph
            sentences += [Sentence(*span, place, paragraph, kind) for span in _trimmed(text, spans)]
    _demote(sentences, text, folded, language)

    title = document.title
    if not title and sentences and sentences[0].kind == Kind.LABEL:
        title = text[sentences[0].start : sentences[0].end]
    names = [heading.text for heading in headings] if headed else []
    return Outline(shown, folded, language, title, bool(document.title), names, sentences)


def _is_prose(text: str, spans: list[Span]) -> bool:
    return sum(end - start > 15 and is_finished(text, start, end) for start, end in spans) > 1


def _trimmed(text: str, spans: list[Span]) -> list[Span]:
    """Without the paragraph's bullet, and without sentences that are marks alone."""
    if spans and (bullet := _BULLET.match(text, spans[0][0], spans[-1][1])):
        spans = [(max(start, bullet.end()), end) for start, end in spans]
    return [span for span in spans if _WORDY.search(text, *span)]


def _demote(sentences: list[Sentence], text: str, folded: str, language: Language) -> None:
    boilerplate = find_boilerplate(folded, [sentence[:2] for sentence in sentences])
    unfinished = [i for i, s in enumerate(sentences) if not is_finished(text, s.start, s.end)]
    # In notes or a list of points, lines without a full stop are the body.
    loose = sum(sentences[i].end - sentences[i].start for i in unfinished)
    prose = 2 * loose < sum(sentence.end - sentence.start for sentence in sentences)
    for index in unfinished if prose else ():
        start, end, _, paragraph, kind = sentences[index]
        alone = not index or sentences[index - 1].paragraph != paragraph
        if alone and end - start <= (_FRAGMENT if index else _TITLE)[language]:
            sentences[index] = sentences[index]._replace(kind=max(kind, Kind.LABEL))
    opened = None  # the paragraph of a caption or a reference, all of which is boilerplate
    for index in range(min(boilerplate, default=len(sentences)), len(sentences)):
        start, end, _, paragraph, _ = sentences[index]
        if index in boilerplate or paragraph == opened:
            sentences[index] = sentences[index]._replace(kind=Kind.BOILERPLATE)
            first = not index or sentences[index - 1].paragraph != paragraph
            opened = paragraph if first and _ENTRY.match(folded, start, end) else opened
