"""`focus`, for a model that has no input for it: the decoder attends more to some sentences."""

from collections.abc import Sequence

import numpy as np

from keygist.extraction.pool import Pool
from keygist.extraction.selection import select
from keygist.search.limits import Limit
from keygist.text.markup import as_one_line
from keygist.text.script import detect_language

_CHARS = {"en": 600, "zh": 200}  # of the sentences that are picked
_SHARE = 0.6  # of the text, at most, so that a short one is steered too
_TOUCHED = 0.1  # the relevance from which a text has something to say on the focus
_PICKED = 1.2
_NAMED = 1.5  # a relevance that takes one of the phrases themselves
_MOST_FOR_NAMING = 2.0


def emphasis(pool: Pool, text: str, ends: Sequence[int]) -> list[float]:
    """What to add to the attention scores of the tokens that end there. Empty if off the topic."""
    relevance = np.asarray(pool.wishes.relevance)
    if relevance.max() < _TOUCHED:
        return []
    share = max(_SHARE * len(text), len(pool.texts[relevance.argmax()]))
    budget = pool.budget(Limit("chars", int(min(_CHARS[detect_language(text)], share))))
    by_end = np.zeros(len(text) + 1)
    for pick in select(pool.salience, budget, pool.wishes):
        sentence = as_one_line(pool.texts[pick])
        if (start := text.find(sentence)) >= 0:
            named = np.clip(relevance[pick] - _NAMED, 0, _MOST_FOR_NAMING)
            by_end[start + 1 : start + len(sentence) + 1] = _PICKED + named
    by_end[0] = by_end.max()  # idle heads rest on the markers, and are to stay there
    return [by_end[max(0, end)] for end in ends]
