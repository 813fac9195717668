"""Characters: folding them for comparison, and telling languages and scripts apart."""

import re
import unicodedata
from functools import cache
from typing import Any, Literal

Language = Literal["zh", "en"]

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# A letter or digit of a script that puts spaces between its words.
LETTER = f"[^\\W_{HAN}]"

_HAN_RUN = re.compile(f"[{HAN}]+")
_SPACED_WORD = re.compile(f"[^\\W\\d_{HAN}]+")
_VARIANTS = dict(zip("‘’ʼ「」『』‐‑−•・‧", "'''“”“”---···", strict=True))
_SAMPLE = 4000  # characters that settle a text's language and script


def is_han(char: str) -> bool:
    return char >= "\u3007" and _HAN_RUN.match(char) is not None


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN_RUN.search(text) is not None


@cache
def is_letter(char: str) -> bool:
    """Whether `char` would continue an English word or a number."""
    return not is_han(char) if char.isalnum() else "\u0300" <= char <= "\u036f"


@cache
def _converter(direction: str) -> Any:
    import opencc

    return opencc.OpenCC(direction)


class _FoldTable(dict[int, str]):
    """A `str.translate` table that works each character out when it first meets it."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if is_han(char):
            folded = _converter("t2s").convert(char)
        elif unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp"):
            folded = "\n" if char in "\n\r\u2028\u2029" else " "
        else:
            folded = _VARIANTS.get(char) or unicodedata.normalize("NFKC", char).lower()
        self[code] = folded if len(folded) == 1 else char
        return self[code]


_FOLD = _FoldTable()


def fold(text: str) -> str:
    """Lower case, half width and Simplified, one character for one, so offsets carry over."""
    return text.translate(_FOLD)


def detect_language(text: str) -> Language:
    """Chinese when Han characters outnumber other words; a Chinese word has about two."""
    sample = text.lstrip()[:_SAMPLE]
    han = sum(map(len, _HAN_RUN.findall(sample)))
    return "zh" if han and han >= len(_SPACED_WORD.findall(sample)) else "en"


def is_traditional(text: str) -> bool:
    """Whether more characters are Traditional only than Simplified only."""
    han = "".join(_HAN_RUN.findall(text[:_SAMPLE]))
    folded = fold(han)
    if folded == han:
        return False
    traditional = sum(a != b for a, b in zip(han, folded, strict=True))
    return traditional > han.encode("big5", "replace").decode("big5").count("?")


def to_traditional(text: str) -> str:
    converted: str = _converter("s2tw").convert(text)
    return converted if len(converted) == len(text) else text
