"""What a Chinese sentence can do without; see extraction.asides."""

import re
from itertools import pairwise

from keygist.text.boilerplate import find_datelines
from keygist.text.grammar import waits
from keygist.text.sentences import Span

_LEAD_IN = re.compile(
    "(?:据悉|据了解|据介绍|记者(?:了解到|获悉)|此外|另外|同时|与此同时|其中|目前|当前|近日|日前|近年来|今天|昨天"
    r"|值得一提的是|事实上|实际上|总之|首先|其次|最后|(?:当地时间|北京时间)?[\d年月日号时分上下午晚许]{3,})$"
)
_SHORTEST = 12  # characters that a cut tail must leave


def chinese_asides(sentence: str, clauses: list[Span], texts: list[str]) -> list[Span]:
    asides, said = find_datelines(sentence), 0
    for (clause, following), text in zip(pairwise(clauses), texts, strict=False):
        if _LEAD_IN.match(text):
            asides.append((clause[0], following[0]))
        elif not waits(text):
            said += len(text)
            if len(text) > 5 and said >= _SHORTEST:
                asides.append((clause[1], len(sentence)))
    return asides
