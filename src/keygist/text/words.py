"""Words with offsets. Chinese is cut by rjieba; everything else by one pattern."""

import re
import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache

import Stemmer
from msgspec import Struct

from keygist.text.script import HAN, LETTER, fold, has_han, is_letter

SPACED, MARK, TERM = "eng", "mark", "term"

DIGIT_GROUP = r"(?:\d\d,){0,4}\d{3}(?!\d)"  # after a comma inside a number: 200,000 or 10,03,494
_RUN = f"{LETTER}(?:{LETTER}|[\u0300-\u036f]){{0,199}}"
# Names and numbers stay whole: u.s., covid-19, at&t, o'neil, 3.5, 200,000, 10:30, node.js.
_JOINT = (
    rf"[-&]|'(?!s\b)|(?<=\d)(?:[.:/](?=\d)|,(?={DIGIT_GROUP}))|\.(?=(?:com|org|net|js|ai|io)\b)"
)
_PIECE = re.compile(
    f"(?P<han>[{HAN}]{{1,200}})"
    f"|(?P<word>(?:[a-z]\\.){{2,20}}|(?:[a-z]\\.){{1,20}}[a-z](?!{LETTER})"
    f"|(?:mrs?|ms|dr|st|jr|sen|rep|gov|gen|lt|col|prof|rev|inc|corp|vs)\\.(?= )"
    f"|(?<={LETTER})'s(?!{LETTER})|(?<=[ $])\\.\\d+|{_RUN}(?:(?:{_JOINT}){_RUN}){{0,20}})"
    r"|\.{2,9}|-{2,9}|—{1,9}|…{1,9}|\S"
)
# Latin, Greek and Cyrillic letters, and digits: LETTER would take milliseconds a phrase to compile.
_NEIGHBOUR = "[0-9a-zß-öø-ɏ\u0300-\u045f]"
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
SIGNS = frozenset("-+<>≤≥~")
_SIGNED = re.compile(f"(?<![^\\s(:{HAN}]).[0-9]")
_PLAIN = re.compile(r"[^\W_]+")
_ASCII_GAPS = bytes(code if chr(code).isalnum() else 32 for code in range(256))


class Word(Struct, frozen=True, gc=False):
    text: str  # folded
    start: int
    end: int
    tag: str  # a jieba part of speech for Chinese, else SPACED, MARK or TERM


def iter_words(folded: str, start: int = 0, end: int | None = None) -> Iterator[Word]:
    """The words and punctuation marks of folded text, lazily."""
    for match in _PIECE.finditer(folded, start, len(folded) if end is None else end):
        kind = match.lastgroup
        if kind == "han":
            import rjieba  # its dictionary takes 80 ms to load, which English need not pay

            position = match.start()
            for word, tag in rjieba.tag(match.group()):
                yield Word(word, position, position + len(word), tag)
                position += len(word)
        else:
            yield Word(match[0], match.start(), match.end(), SPACED if kind else MARK)


def with_signs(folded: str, words: Iterable[Word]) -> Iterator[Word]:
    """A sign joins the number that it opens, so that the two are copied together."""
    sign = None
    for word in words:
        if sign:
            yield Word(sign.text + word.text, sign.start, word.end, SPACED)
            sign = None
        elif word.text in SIGNS and _SIGNED.match(folded, word.start):
            sign = word
        else:
            yield word


def plain_words(folded: str) -> list[str]:
    """Runs of letters and digits, and Chinese words: no offsets or marks, and ten times as fast."""
    if folded.isascii():
        return folded.encode().translate(_ASCII_GAPS).decode().split()
    if not has_han(folded):
        return _PLAIN.findall(folded)
    import rjieba

    return _PLAIN.findall(" ".join(rjieba.cut(folded)))


def is_listed(word: str) -> bool:
    """Whether the Chinese dictionary has the word."""
    import rjieba

    return bool(rjieba.has_word(word))


def count_words(folded: str) -> int:
    """Words as a length limit counts them: what spaces part, and each Chinese word."""
    if not has_han(folded):
        return len(folded.split())
    return sum(word.tag != MARK and word.text != "'s" for word in iter_words(folded))


def fold_phrase(phrase: str) -> str:
    return " ".join(fold(phrase).split())


def comparable(text: str) -> str:
    """Folded, with single spaces and straight quotes: the form in which phrases are matched."""
    return fold_phrase(text).translate(STRAIGHT_QUOTES)


def phrase_pattern(phrase: str) -> str:
    """A pattern for a folded phrase: whole words in English, any stretch of Chinese."""
    before = f"(?<!{_NEIGHBOUR})" if is_letter(phrase[0]) else ""
    after = f"(?!{_NEIGHBOUR})" if is_letter(phrase[-1]) else ""
    return before + r"\s+".join(map(re.escape, phrase.split())) + after


def find_phrase(folded: str, phrase: str, start: int = 0) -> int:
    """Where `phrase` first stands in `folded`, by the rule of `phrase_pattern`; else -1."""
    while (start := folded.find(phrase, start)) >= 0:
        end = start + len(phrase)
        inside_left = start > 0 and is_letter(phrase[0]) and is_letter(folded[start - 1])
        inside_right = end < len(folded) and is_letter(phrase[-1]) and is_letter(folded[end])
        if not (inside_left or inside_right):
            return start
        start += 1
    return -1


_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()  # a PyStemmer object keeps state between calls


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))
