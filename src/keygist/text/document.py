"""A document as the jobs see it."""

from collections.abc import Iterator
from typing import NamedTuple

_GAP = "\n\n"


class Section(NamedTuple):
    start: int  # in the document's text
    heading: str


class Document(NamedTuple):
    text: str
    title: str = ""
    sections: tuple[Section, ...] = ()  # when the input marks them; else they are found in `text`

    def parts(self) -> Iterator[tuple[str, int, int]]:
        """Of a `joined` document: each section's heading, start and end."""
        ends = [section.start - len(_GAP) for section in self.sections[1:]] + [len(self.text)]
        for (start, heading), end in zip(self.sections, ends, strict=False):
            yield heading, start, end


def joined(sections: list[tuple[str, str]], title: str = "") -> Document:
    """A document from (heading, text) pairs, with a blank line between the texts."""
    marks, position = [], 0
    for heading, text in sections:
        marks.append(Section(position, heading))
        position += len(text) + len(_GAP)
    return Document(_GAP.join(text for _, text in sections), title, tuple(marks))
