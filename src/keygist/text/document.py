"""A document as the jobs see it."""

from typing import NamedTuple


class Section(NamedTuple):
    start: int  # in the document's text
    heading: str


class Document(NamedTuple):
    text: str
    title: str = ""
    sections: tuple[Section, ...] = ()  # when the input marks them; else they are found in `text`


def joined(sections: list[tuple[str, str]], title: str = "") -> Document:
    """A document from (heading, text) pairs, with a blank line between the texts."""
    marks, position = [], 0
    for heading, text in sections:
        marks.append(Section(position, heading))
        position += len(text) + 2
    return Document("\n\n".join(text for _, text in sections), title, tuple(marks))
