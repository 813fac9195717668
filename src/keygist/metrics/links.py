"""The accuracy of entity links."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keygist.errors import KeygistError
from keygist.metrics.report import summarise

Entities = Sequence[Sequence[str | None]]  # for each document, of each mention


def score_links(predictions: Entities, references: Entities, seed: int = 0) -> dict[str, Any]:
    """Over the mentions that have a reference. The interval resamples whole documents."""
    rows = [
        [sum(ours == right for ours, right in zip(own, gold, strict=True) if right), linked]
        for own, gold in zip(predictions, references, strict=True)
        if (linked := sum(map(bool, gold)))
    ]
    if not rows:
        raise KeygistError("no mention has an `entity` to score against")
    settings = {"mentions": sum(linked for _, linked in rows), "average": "micro"}
    values = np.array(rows, np.float64)
    return summarise(("accuracy",), values, settings, seed, lambda mean: [100 * mean[0] / mean[1]])
