"""A user's list of phrases, found in text in one pass however long the list is."""

from collections.abc import Iterable, Iterator, Sequence

from keygist.text.script import is_letter
from keygist.text.sentences import Span
from keygist.text.words import STRAIGHT_QUOTES, TERM, Word, comparable, fold_phrase, iter_words


class Terms:
    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._phrases = sorted(set(map(comparable, phrases)))
        if self._phrases:
            from ahocorasick_rs import AhoCorasick

            self._search = AhoCorasick(self._phrases)

    def places(self, folded: str) -> list[Span]:
        """Whole words in English, any stretch of Chinese. Sorted by start, the longer first."""
        if not self._phrases:
            return []
        text = f" {folded.translate(STRAIGHT_QUOTES)} ".replace("\n", " ")
        kept: Sequence[int] = range(len(text))
        if "  " in text:  # a phrase may run over a line break or an indent
            kept = [i for i, char in enumerate(text) if char != " " or text[i - 1] != " " or not i]
            text = "".join(map(text.__getitem__, kept))
        spans = [
            (kept[start] - 1, kept[end - 1])
            for _, start, end in self._search.find_matches_as_indexes(text, overlapping=True)
            if not any(is_letter(text[i - 1]) and is_letter(text[i]) for i in (start, end))
        ]
        return sorted(spans, key=lambda span: (span[0], -span[1]))

    def words(self, folded: str, start: int = 0, end: int | None = None) -> Iterator[Word]:
        """As `iter_words`, but each term stays in one piece."""
        return self._words(folded, start, end) if self._phrases else iter_words(folded, start, end)

    def _words(self, folded: str, start: int, end: int | None) -> Iterator[Word]:
        offset = start
        for first, last in self.places(folded[start:end]):
            if offset + first >= start:
                yield from iter_words(folded, start, offset + first)
                start = offset + last
                yield Word(fold_phrase(folded[offset + first : start]), offset + first, start, TERM)
        yield from iter_words(folded, start, end)
