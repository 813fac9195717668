"""The stretches of a sentence that it can do without, found by punctuation and function words.

The rules keep what would change the claim: a negation, a condition, a contrast, who said it.
"""

import re

from keygist.extraction.chinese_asides import chinese_asides
from keygist.extraction.english_asides import english_asides
from keygist.text.script import has_han
from keygist.text.sentences import Span
from keygist.text.words import DIGIT_GROUP

_BRACKETS = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])")
_PAUSE = re.compile(rf" ?(?:,(?!{DIGIT_GROUP})(?! \d{{4}}\b)|;| --? |—+|–(?= ))|[\"“”《》]")
_ENDING = re.compile(r"[\s.!?。]*$")
_TURNS = ("but", "however")  # opening a sentence, they answer one that the summary may lack
_WEIGHTY = re.compile(
    r"\b(?:not|no|never|if|unless|but|except|although|though|however|only|without|said|says?|told"
    r"|according|alleg\w+|claim\w*|reported\w*|den(?:y|ied|ies))\b|n't"
    "|但|却|不过|然而|否则|除非|除外|如果|前提|不含|不包括|并非|尚未|辟谣|否认"
)


def find_asides(sentence: str) -> list[Span]:
    """Spans of a folded sentence. Any of them may go, together or alone; they may overlap."""
    end = _ENDING.search(sentence).start()  # type: ignore[union-attr]
    asides = [m.span() for m in _BRACKETS.finditer(sentence) if m.end() - m.start() < end / 1.5]
    plain = _BRACKETS.sub(lambda match: " " * len(match[0]), sentence[:end])
    clauses, quoted = _clauses(plain)
    texts = [plain[start:stop].strip() for start, stop in clauses]
    find = chinese_asides if has_han(plain) else english_asides
    asides += find(plain, clauses, texts)
    return [
        (start, stop)
        for start, stop in asides
        if not any(a < stop and start < b for a, b in quoted)
        and (not _WEIGHTY.search(sentence, start, stop) or sentence[:stop].strip(" ,") in _TURNS)
    ]


def _clauses(sentence: str) -> tuple[list[Span], list[Span]]:
    """The stretches between pauses, and the quotations, which are never altered."""
    clauses, quoted = [], []
    start, opened = 0, None
    for pause in _PAUSE.finditer(sentence):
        if pause[0] in '"“”《》':
            if opened is not None:
                quoted.append((opened, pause.end()))
            opened = pause.start() if opened is None else None
        elif opened is None:
            clauses.append((start, pause.start()))
            start = pause.end()
    if opened is not None:
        quoted.append((0, len(sentence)))
    return [*clauses, (start, len(sentence))], quoted
