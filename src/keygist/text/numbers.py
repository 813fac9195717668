"""Numbers by value, however they are written: `three`, `3`, `1.2万`, `12,000`, `$5m`."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from keygist.text.script import LETTER, is_han
from keygist.text.words import DIGIT_GROUP, iter_words

_SMALL_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_UNITS = {
    **{word: value for value, word in enumerate(_SMALL_WORDS.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **{char: value for value, char in enumerate("零一二三四五六七八九")},
    "〇": 0,
    "两": 2,
}
_POWERS = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9}
_POWERS |= {"trillion": 12, "十": 1, "百": 2, "千": 3, "万": 4, "亿": 8}
_SUFFIX_POWERS = {"k": 3, "m": 6, "mn": 6, "mln": 6, "cr": 7, "b": 9, "bn": 9, "bln": 9, "tn": 12}
_ALL_POWERS = _POWERS | _SUFFIX_POWERS | {"成": 1}  # 五成 is 50 (per cent)


def _any_word(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(word for word in words if word.isascii())})(?!{LETTER})"


_DIGITS = rf"(?:\d{{1,3}}(?:,{DIGIT_GROUP})+|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
_UNIT_WORD, _POWER_WORD, _SUFFIX = map(_any_word, (_UNITS, _POWERS, _SUFFIX_POWERS))
_HAN_POWER = "[十百千万亿](?!分[之点比])"
_NUMBER = re.compile(
    # Digits that follow letters belong to a name: covid-19, a380.
    rf"(?<![a-z\d])(?<![a-z]-)(?:{_DIGITS})"
    rf"(?:[ -]?(?:{_POWER_WORD}|{_SUFFIX})| ?[多余]?{_HAN_POWER}|成(?![为立功本交]))*"
    rf"|(?<!{LETTER})(?:{_UNIT_WORD}|{_POWER_WORD})(?:[ -](?:{_UNIT_WORD}|{_POWER_WORD}))*"
    rf"|(?:[零〇一二两三四五六七八九]|{_HAN_POWER})+(?:[多余]{_HAN_POWER})?成?"
)
_PART = re.compile(rf"{_DIGITS}|[a-z]+|[^ 多余-]")
_AFTER_MINUS = re.compile("(?<=[a-z] -)|(?<=[(为至到约是达]-)")
_LOSS = re.compile(
    r"[亏降减跌负]|零下|\b(?:minus|negative|below|los[set]|f[ae]ll|drop|down|declin|shr[ai]nk)"
)
_MEASURES = frozenset(
    "个名人位家国起次条项只辆架艘岁年月日天时点周季倍元死伤场届期级号种类大地省市城款部座"
)


class Number(NamedTuple):
    value: Decimal
    start: int
    end: int


def find_numbers(folded: str) -> Iterator[Number]:
    for match in _NUMBER.finditer(folded):
        if not is_han(match.group()[0]) or _counts_something(folded, *match.span()):
            yield from (Number(value, *match.span()) for value in _values(match.group()))


def is_negative(folded: str, start: int) -> bool:
    """Whether the number at `start` follows a minus, and not the dash of a range or a list."""
    return _AFTER_MINUS.match(folded, start) is not None


def tells_of_loss(folded: str) -> bool:
    """Whether the text may give a negative number without its minus."""
    return _LOSS.search(folded) is not None


@lru_cache(maxsize=1 << 14)
def is_numeric(token: str) -> bool:
    """Whether a token can be part of a number."""
    return token in _POWERS or _NUMBER.search(token) is not None or any(map(str.isdigit, token))


def _counts_something(folded: str, start: int, end: int) -> bool:
    """Han numerals also spell names and plain words (四川, 统一), and a lone 一 is an article."""
    if folded[start:end] == "一":
        return folded[start - 1 : start] == "第" or folded[end : end + 1] in tuple("死伤倍岁月")
    if folded[end : end + 1] in _MEASURES:
        return True
    words = iter_words(folded, max(0, start - 3), min(len(folded), end + 3))
    word = next(word for word in words if word.end > start)
    return word.tag in ("m", "mq", "t") or (word.start >= start and word.end <= end)


@lru_cache(maxsize=1 << 14)
def _values(written: str) -> tuple[Decimal, ...]:
    """Usually one value; `two three` and 十三五 hold two."""
    if len(written) > 2 and all(char in _UNITS for char in written):  # 二〇二四
        return (Decimal("".join(str(_UNITS[char]) for char in written)),)
    values: list[Decimal] = []
    terms: list[Decimal] = []  # to be summed: 三万五千 is [30000, 5000]
    after_unit = False
    for part in _PART.findall(written):
        if part in _ALL_POWERS:
            scale, smaller = 10 ** _ALL_POWERS[part], Decimal(0)
            if after_unit:
                smaller = terms.pop()
            while terms and terms[-1] < scale:
                smaller += terms.pop()
            terms.append((smaller or 1) * Decimal(scale))
        else:
            unit = Decimal(_UNITS[part] if part in _UNITS else part.replace(",", ""))
            if after_unit and terms[-1] and not (terms[-1] in range(20, 100, 10) and unit < 10):
                values.append(sum(terms, Decimal(0)))
                terms = []
            terms.append(unit)
        after_unit = part not in _ALL_POWERS
    return (*values, sum(terms, Decimal(0)))
