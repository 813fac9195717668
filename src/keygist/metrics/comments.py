"""Measures of comments, which overlap with a reference says little about."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keygist.metrics.keywords import keyword_key
from keygist.metrics.report import summarise
from keygist.text.words import comparable, find_phrase


def score_comments(
    comments: Sequence[str],
    keywords: Sequence[Sequence[str]],
    likelihoods: NDArray[np.float64] | None,
    seed: int = 0,
) -> dict[str, Any]:
    """One comment for each article, with the article's keywords.

    `likelihoods` [articles, 2] holds the log-probability and the tokens of the readers' comments.
    """
    hits = [
        100 * any(find_phrase(text, comparable(keyword)) >= 0 for keyword in own)
        for text, own in zip(map(comparable, comments), keywords, strict=True)
    ]
    settings = {"tokens": "han-char+word"}
    if likelihoods is None:
        report = summarise(("hits",), np.array(hits, np.float64)[:, None], settings, seed)
    else:
        values = np.column_stack([likelihoods, hits])
        report = summarise(("perplexity", "hits"), values, settings, seed, _perplexity_and_hits)
    bigrams = [pair for text in comments for pair in pairwise(keyword_key(text))]
    return report | {
        "distinct2": round(100 * len(set(bigrams)) / max(1, len(bigrams)), 4),
        "commonest": round(100 * max(Counter(comments).values()) / len(comments), 4),
    }


def _perplexity_and_hits(means: NDArray[np.float64]) -> list[float]:
    return [float(np.exp(-means[0] / means[1])), means[2]]
