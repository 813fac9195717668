"""The search's rules, for several sentences that are written in pieces of words."""

import re
from collections.abc import Sequence
from itertools import pairwise

from keygist.features.vocabulary import Vocabulary
from keygist.pretrained.writer import PARTIAL, PieceWriter
from keygist.search.brief import Brief
from keygist.search.draft import Draft, Rule
from keygist.search.grounding import Grounding
from keygist.search.phrases import Avoided
from keygist.text.boilerplate import find_boilerplate
from keygist.text.script import LETTER, fold
from keygist.text.sentences import split_sentences
from keygist.text.tokens import CONTINUES
from keygist.text.words import MARK, SPACED, Word, comparable, find_phrase, iter_words

# The end of a text that a further piece could still make into another word or number.
_GROWING = re.compile(rf"(?:{LETTER}|[.'&/{PARTIAL}-]|(?<=\d)[,:])*$")
_NOTHING = Word("", 0, 0, MARK)
_TAIL = 48  # characters looked back on


class ProseBrief(Brief):
    """Sentences are counted in the text, since a piece `.` may belong to `Dr.` or `3.5`."""

    writer: PieceWriter

    def size(self, draft: Draft) -> int:
        if self.limit and self.limit.unit == "sentences":
            return len(split_sentences(self.writer.written(draft)))
        return super().size(draft)

    def culprit(self, draft: Draft, ended: bool = False) -> Draft | None:
        """The beginning of a refused draft whose last piece opens the word at fault."""
        rules = (r for r in self._checks if not (r.accepts(draft) if ended else r.allows(draft)))
        if (place := next((r.fault(draft) for r in rules), None)) is None:
            return None
        while draft.parent and draft.parent.keys:
            if len(draft.parent.text) <= place and not draft.parent.keys[-1].startswith(CONTINUES):
                break
            draft = draft.parent
        return draft


class ProseGrounding(Grounding):
    """A word is judged once it is whole, and by the capital that the model gave it."""

    def __init__(self, writer: PieceWriter, vocabulary: Vocabulary) -> None:
        super().__init__(writer.passage, vocabulary)
        self._writer = writer

    def allows(self, draft: Draft) -> bool:
        if self._has_han and not self._chinese_passes(draft):
            return False
        return self._first_fault(self._writer.written(draft), whole=False) is None

    def accepts(self, draft: Draft) -> bool:
        written = self._writer.written(draft)
        sound = PARTIAL not in written and any(map(str.isalnum, written))
        return sound and self._first_fault(written, whole=True) is None and super().accepts(draft)

    def fault(self, draft: Draft) -> int | None:
        written = self._writer.written(draft)
        place = self._first_fault(written, whole=False)
        return self._first_fault(written, whole=True) if place is None else place

    def _chinese_passes(self, draft: Draft) -> bool:
        added = range(len(draft.parent.text) if draft.parent else 0, len(draft.text))
        return all(self._follows_names(draft.text[: cut + 1], cut) for cut in added)

    def _first_fault(self, written: str, whole: bool) -> int | None:
        """Of a text that goes on, only the last words are judged, and not one that may grow."""
        start = 0 if whole else written.rfind(" ", 0, max(0, len(written) - _TAIL)) + 1
        if not whole and (growing := _GROWING.search(written, max(0, len(written) - _TAIL))):
            written = written[: growing.start()].rstrip()
        folded = fold(written)
        words = [_NOTHING] * (start == 0) + list(iter_words(folded, start))
        faults = [
            word.start
            for before, word in pairwise(words)
            if whole or word.tag == SPACED
            if self._is_bad(word, written[word.start].isupper(), before.text)
            or self._splices(before.text, word.text)
        ]
        # A number at the very end may yet gain its scale.
        faults += [at for at, end in self._bad_numbers(folded) if whole or end < len(folded)]
        return min(faults + [written.find(PARTIAL)] * (PARTIAL in written), default=None)

    def _judge(self, word: str) -> bool:
        parts = word.split("-")
        # Numbers that are joined make a score or a range, which the source must have whole.
        divisible = len(parts) > 1 and sum(part[:1].isdigit() for part in parts) < 2
        return super()._judge(word) or (divisible and all(map(self._supports, parts)))


class NoRepeatedWords(Rule):
    """No run of `size` words twice.

    Blocking runs of pieces instead would have a greedy search misspell a name on its second use.
    """

    def __init__(self, size: int) -> None:
        self._size = size

    def allows(self, draft: Draft) -> bool:
        return self.fault(draft) is None

    def fault(self, draft: Draft) -> int | None:
        words = list(iter_words(draft.text, max(0, len(draft.text) - _TAIL * 2)))
        run = [word for word in words if word.tag != MARK][-self._size :]
        if len(run) < self._size:
            return None
        start = run[0].start
        return start if find_phrase(draft.text, draft.text[start : run[-1].end]) < start else None


class NoBoilerplate(Rule):
    """A model that learnt from web pages ends some summaries with `Click here for more`."""

    def __init__(self, writer: PieceWriter) -> None:
        self._writer = writer

    def allows(self, draft: Draft) -> bool:
        return self.fault(draft) is None

    def fault(self, draft: Draft) -> int | None:
        last = split_sentences(self._writer.written(draft))[-1:]
        if not last or not find_boilerplate(draft.text, last):
            return None
        start, end = last[0]
        return None if draft.text[start:end] in self._writer.passage.folded else start


def bans(avoid: Sequence[str], source: str) -> list[Rule]:
    """A phrase is refused at once, unless it begins a longer word of the folded `source`."""
    growing = [p for p in avoid if re.search(re.escape(comparable(p)) + LETTER, source)]
    whole = [phrase for phrase in avoid if phrase not in growing]
    return [Avoided(phrases, phrases is growing) for phrases in (whole, growing) if phrases]
