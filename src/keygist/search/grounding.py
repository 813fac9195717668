"""No name or number that the source lacks. The source is what the model read."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import groupby

from keygist.features.passage import Passage
from keygist.features.vocabulary import Vocabulary
from keygist.search.draft import Draft, Rule
from keygist.text import chinese_names, english_names
from keygist.text.numbers import find_numbers, is_negative, is_numeric, tells_of_loss
from keygist.text.script import fold, is_han, is_letter
from keygist.text.words import MARK, SPACED, Word, iter_words

# Common words that nonetheless state an amount.
_AMOUNTS = frozenset(
    "tens dozen dozens hundreds thousands millions billions trillions half twice double doubles"
    " doubled triple triples tripled decade decades century centuries".split()
)
_ORDINAL_ENDINGS = ("", "st", "nd", "rd", "th")
_BEFORE_SENTENCES = frozenset(["", *".!?:\"'“”"])
_POWERS = (0, 3, 4, 6, 8, 9, 12)
_TAIL = 8  # characters looked back on when a Chinese draft leaves the source's wording


class Grounding(Rule):
    """`allows` stops most faults at the token that makes them; `accepts` judges the whole text."""

    def __init__(self, passage: Passage, vocabulary: Vocabulary, subwords: bool = False) -> None:
        self._passage, self._vocabulary, self._subwords = passage, vocabulary, subwords
        self._source = passage.read_text
        self._verdicts = {word.text: True for word in passage.words}
        if passage.labels:
            self._source += "\n" + passage.labels
            self._verdicts |= dict.fromkeys(passage.labels.split(), True)
        self._tails: dict[str, bool] = {}
        self._has_han = any(word.tag not in (SPACED, MARK) for word in passage.words)

    def unsupported(self, output: str) -> list[str]:
        """The names and numbers of any text that the source does not support, in order."""
        folded = fold(output)
        spans: list[tuple[int, int]] = []
        for start, end in sorted({*self._bad_words(output, folded), *self._bad_numbers(folded)}):
            reach = -1 if is_numeric(folded[start:end]) else 1  # the words of a name join up
            if spans and start - spans[-1][1] <= reach:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return [output[start:end] for start, end in spans]

    def allows(self, draft: Draft) -> bool:
        keys, text = draft.keys, draft.text
        last = keys[-1]
        before = keys[-2] if len(keys) > 1 else ""
        ends_number = is_numeric(before) and not (is_numeric(last) or last in "多余")
        if ends_number and not self._subwords and any(self._bad_numbers(text)):
            return False
        if is_letter(last[0]):
            if self._subwords:  # the word before is now whole
                words = list(iter_words(text, max(0, len(text) - 60)))
                return len(words) < 3 or words[-2].tag != SPACED or self._supports(words[-2].text)
            if not self._supports(last) or self._splices(before, last):
                return False
        return not self._has_han or self._follows_names(text, len(text) - len(last))

    def _follows_names(self, text: str, cut: int) -> bool:
        """Whether Chinese text that is new from `cut` on keeps to the source's names."""
        copied = text[-4:] in self._source
        return copied or (not self._breaks_name(text, cut) and self._tail_passes(text))

    def accepts(self, draft: Draft) -> bool:
        text = draft.text
        if self._has_han and any(self._breaks_name(text, i) for i in range(1, len(text) + 1)):
            return False
        return not any(self._bad_words(text, text)) and not any(self._bad_numbers(text))

    def _bad_numbers(self, folded: str) -> Iterator[tuple[int, int]]:
        for value, start, end in find_numbers(folded):
            # A Han numeral between its source neighbours may only have been segmented differently.
            inside = is_han(folded[start]) and start > 0 and end < len(folded)
            copied = inside and folded[start - 1 : end + 1] in self._source
            if not copied and not self._has_value(value, folded, start):
                yield start, end

    def _has_value(self, value: Decimal, folded: str, start: int) -> bool:
        if self._values.get(value):
            return True
        return value in self._values and (folded.endswith("-", 0, start) or tells_of_loss(folded))

    def _bad_words(self, written: str, folded: str) -> Iterator[tuple[int, int]]:
        before = ""
        for word in iter_words(folded):
            if self._is_bad(word, written[word.start].isupper(), before):
                yield word.start, word.end
            before = word.text

    def _is_bad(self, word: Word, capital: bool, before: str) -> bool:
        """A capital marks a name, unless a sentence or a quotation may open with it."""
        if word.tag != SPACED:
            return word.tag != MARK and not chinese_names.is_supported(word, self._source)
        as_name = capital and before not in _BEFORE_SENTENCES
        return not (self._derives(word.text) if as_name else self._supports(word.text))

    def _tail_passes(self, text: str) -> bool:
        """Segmenting is the dearest check, and a document's hypotheses often end alike."""
        tail = text[-_TAIL - 1 :]
        if tail not in self._tails:
            self._tails[tail] = self._judge_tail(tail)
        return self._tails[tail]

    def _judge_tail(self, text: str) -> bool:
        start = max(0, len(text) - _TAIL)
        for word in iter_words(text, start):
            # The first word may have been cut short, and the last may still grow.
            judged = word.tag not in (SPACED, MARK) and (word.start > start or not start)
            settled = word.end < len(text) or len(word.text) > 1
            if judged and settled and not chinese_names.is_supported(word, self._source):
                return False
        return True

    def _supports(self, word: str) -> bool:
        """For a word of letters or digits. A number's scale is judged once it is complete."""
        verdict = self._verdicts.get(word)
        if verdict is None:
            verdict = self._verdicts[word] = self._judge(word)
        return verdict

    def _judge(self, word: str) -> bool:
        if not is_numeric(word):
            common = self._vocabulary.is_common(word) and word not in _AMOUNTS
            return common or self._derives(word)
        numbers = list(find_numbers(word))
        if not numbers or numbers[0].start:  # its digits are part of a name
            return self._derives(word)
        head, *rest = word[numbers[-1].end :].split("-")
        return (
            all(any(n.value.scaleb(p) in self._values for p in _POWERS) for n in numbers)
            and (len(numbers) == 1 or word in self._source)
            and head in _ORDINAL_ENDINGS
            and all(map(self._supports, rest))
        )

    def _derives(self, word: str) -> bool:
        return not self._forms.isdisjoint(english_names.keys_of(word))

    def _splices(self, left: str, right: str) -> bool:
        """Whether two words join the start of one name to the end of another."""
        starts, ends = self._name_parts
        return left in starts and right in ends and starts[left].isdisjoint(ends[right])

    def _breaks_name(self, text: str, cut: int) -> bool:
        """Whether the text up to `cut` and the text after it leave a Chinese name half written."""
        heads, tails = self._stubs
        for length in range(min(cut, 8), 1, -1):
            stub = text[cut - length : cut]
            if stub in tails and (
                cut == length or text[cut - length - 1 : cut] not in self._source
            ):
                return True
            if stub in heads and (
                cut == len(text) or text[cut - length : cut + 1] not in self._source
            ):
                return True
        return False

    @cached_property
    def _values(self) -> dict[Decimal, bool]:
        """Of the source's numbers, each with whether it ever stands without a minus."""
        values: dict[Decimal, bool] = {}
        for value, start, _ in find_numbers(self._source):
            values[value] = values.get(value) or not is_negative(self._source, start)
        return values

    @cached_property
    def _forms(self) -> set[str]:
        return english_names.forms_in(self._passage.text, self._passage.words)

    @cached_property
    def _name_parts(self) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
        """For words that go on into a name, and words that complete one: the names they are in."""
        runs = [
            list(name)
            for run in english_names.name_runs(self._passage.text, self._passage.words)
            for _, name in groupby(run, lambda word: word.text == "and")  # which joins two people
        ]
        starts: dict[str, set[int]] = {}
        ends: dict[str, set[int]] = {}
        for number, run in enumerate(runs):
            proper = [word.text for word in run if not self._vocabulary.is_common(word.text)]
            for word in proper[:-1]:
                starts.setdefault(word, set()).add(number)
            for word in proper[1:]:
                ends.setdefault(word, set()).add(number)
        return starts, ends

    @cached_property
    def _stubs(self) -> tuple[set[str], set[str]]:
        """The beginnings and the endings of the source's Chinese names that cannot stand alone."""
        heads: set[str] = set()
        tails: set[str] = set()
        words = {word.text for word in self._passage.words}
        names = list(chinese_names.find_names(self._passage.words))
        for name in names:
            for cut in range(2, min(len(name.text), 9)):
                for stubs, piece in ((heads, name.text[:cut]), (tails, name.text[-cut:])):
                    if piece not in words and not chinese_names.may_stand_for(piece, name):
                        stubs.add(piece)
        return heads, tails - {name.text[:cut] for name in names for cut in range(len(name.text))}
