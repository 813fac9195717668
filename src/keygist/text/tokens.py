"""Words to the tokens that a model reads and writes, and the spaces that join them again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from keygist.text.script import is_han, is_letter
from keygist.text.words import MARK, SPACED, Word

Unit = Literal["character", "word", "subword"]
Splitter = Callable[[Word], Sequence[str]]

CONTINUES = "##"  # starts a subword that does not start its word
PAUSE = " "  # Chinese headlines part their clauses with a space, so there it is a token

OPENING, CLOSING = "([“‘《【〈", ")]”’》】〉"
_NO_SPACE_AFTER = frozenset(OPENING + "$£€¥₹#@/-")
_NO_SPACE_BEFORE = frozenset([*CLOSING, *",.;:!?%/-…°+", "'s", "..."])


class Token(Struct, frozen=True, gc=False):
    key: str  # what the vocabulary knows it by
    start: int
    end: int
    word: Word


def whole_word(word: Word) -> Sequence[str]:
    return (word.text,)


def characters(word: Word) -> Sequence[str]:
    """Each Han character alone. Latin words and numbers stay whole, so they are copied whole."""
    return (word.text,) if word.tag in (SPACED, MARK) else word.text


def iter_tokens(folded: str, words: Iterable[Word], split: Splitter) -> Iterator[Token]:
    quoting = False
    previous = None
    for word in words:
        text, start = word.text, word.start
        if (
            previous
            and previous.end < start
            and text > "\x7f"
            and _is_pause(folded, previous, word)
        ):
            yield Token(PAUSE, start - 1, start, Word(PAUSE, start - 1, start, MARK))
        previous = word
        # Straight quotes get a direction, which decides the spaces round them.
        if text == '"':
            quoting = not quoting
            yield Token("“" if quoting else "”", start, word.end, word)
        elif text == "'":
            opens = start == 0 or folded[start - 1] in ' \n(:“"' or is_han(folded[start - 1])
            yield Token("‘" if opens else "’", start, word.end, word)
        elif len(keys := split(word)) == 1:
            yield Token(text, start, word.end, word)
        else:
            for key in keys:
                end = start + len(key.removeprefix(CONTINUES))
                yield Token(key, start, end, word)
                start = end


def _is_pause(folded: str, left: Word, right: Word) -> bool:
    chinese_follows = is_han(right.text[0]) or (right.text in "《“" and is_han(left.text[-1]))
    return chinese_follows and not is_letter(left.text[-1]) and folded[right.start - 1] == " "


def gap_between(left: str, right: str, chinese: bool) -> str:
    """The space, or none, between two tokens that the source does not show side by side."""
    if not left or right.startswith(CONTINUES) or right in _NO_SPACE_BEFORE:
        return ""
    if chinese:
        return " " if is_letter(left[-1]) and is_letter(right[0]) else ""
    glued = left in _NO_SPACE_AFTER or PAUSE in (left, right)
    return "" if glued or (is_han(left[-1]) and is_han(right[0])) else " "
