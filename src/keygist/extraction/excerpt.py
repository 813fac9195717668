"""Stretches of a source, written out as one text with their spans."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from keygist.result import Span
from keygist.text import sentences
from keygist.text.markup import HIDDEN, visible_pieces
from keygist.text.script import has_han, is_letter

_FULL_WIDTH_ENDS = tuple("。！？；，…”」』）》")


class Excerpt(NamedTuple):
    """One sentence, or what is kept of it."""

    source: str
    stretches: Sequence[sentences.Span]
    origin: Any = None
    shortened_at_start: bool = False  # and it began with a capital, so it should again

    def pieces(self) -> list[tuple[str, int, int]]:
        """Each piece's place in the source, and the space that goes before it, if any."""
        found: list[tuple[str, int, int]] = []
        for stretch in self.stretches:
            for start, end in visible_pieces(self.source, *stretch):
                spaced = bool(found) and self._parted(found[-1][2], stretch[0], start)
                found.append((" " * spaced, start, end))
        return found

    def _parted(self, end: int, resumed: int, start: int) -> bool:
        """Whether a space goes between two pieces; what lies from `end` to `resumed` is deleted."""
        gap = self.source[max(end, resumed) : start].replace(HIDDEN, "")
        left, right = self.source[end - 1], self.source[start]
        if not gap:
            return resumed > end and is_letter(left) and is_letter(right)
        return gap == " " or min(left, right) < "\u2e80"  # a wrapped Chinese line has no space

    def keeping(self, stretches: Sequence[sentences.Span]) -> Excerpt:
        first = self.stretches[0][0]
        lost = bool(stretches) and stretches[0][0] > first and self.source[first].isupper()
        return self._replace(
            stretches=stretches, shortened_at_start=self.shortened_at_start or lost
        )

    def text(self) -> str:
        return "".join(gap + self.source[start:end] for gap, start, end in self.pieces())


def gap_after(sentence: str) -> str:
    """A line with no full stop needs a line break, or it would run into the next."""
    if not sentences.is_finished(sentence, 0, len(sentence)):
        return "\n"
    chinese = sentence.endswith(_FULL_WIDTH_ENDS) and has_han(sentence[-12:])
    return "" if chinese or sentence.endswith("。") else " "


def write_out(excerpts: Iterable[Excerpt]) -> tuple[str, list[Span]]:
    """Sentences of several documents go one to a line."""
    parts: list[str] = []
    spans: list[Span] = []
    length, before = 0, ""
    for excerpt in excerpts:
        sentence = excerpt.text()
        if (
            excerpt.shortened_at_start
            and sentence.split()[0].islower()
            and len(sentence[0].upper()) == 1
        ):
            sentence = sentence[0].upper() + sentence[1:]
        position = length + len(before)
        for gap, start, end in excerpt.pieces():
            position += len(gap)
            spans.append(Span(position, position + end - start, start, end, excerpt.origin))
            position += end - start
        parts += [before, sentence]
        length, before = position, gap_after(sentence) if excerpt.origin is None else "\n"
    return "".join(parts), spans
