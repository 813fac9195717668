"""Keyword F1 at a rank."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from keygist.metrics.report import summarise
from keygist.metrics.tokens import porter_stem
from keygist.text.script import HAN, LETTER, fold

_PIECE = re.compile(f"[{HAN}]|{LETTER}+")


def keyword_key(phrase: str) -> tuple[str, ...]:
    """Equal for phrases that differ only in case, inflection, spacing and marks."""
    return tuple(map(porter_stem, _PIECE.findall(fold(phrase))))


def score_keywords(
    predictions: Sequence[Sequence[str]], gold: Sequence[Sequence[str]], top: int, seed: int = 0
) -> dict[str, Any]:
    """Means over documents, from 0 to 100. F1 is 2 x hits / (`top` + gold phrases), so a short
    list gains nothing, and gold phrases that the text lacks count too.
    """
    values = []
    for found, wanted in zip(predictions, gold, strict=True):
        keys = set(map(keyword_key, wanted))
        hits = len(keys.intersection(map(keyword_key, found[:top])))
        values.append([2 * hits / (top + len(keys)), hits / top, hits / len(keys)])
    settings = {"top": top, "match": "exact", "stem": "porter"}
    return summarise(("f1", "precision", "recall"), 100 * np.array(values), settings, seed)
