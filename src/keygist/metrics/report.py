"""Corpus scores: means, a confidence interval and a signature."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keygist import __version__
from keygist.errors import KeygistError
from keygist.metrics.rouge import METRICS, count_matches
from keygist.metrics.tokens import Tokenizer

References = str | Sequence[str]
Statistic = Callable[[NDArray[np.float64]], Any]

MAX_CHARS = 200_000  # of one text: the longest common subsequence is quadratic
_DUC_BYTES = 75
_RESAMPLES = 1000


def score(
    predictions: str | Iterable[object],
    references: str | Iterable[References],
    *,
    stem: bool = True,
    duc: bool = False,
    seed: int = 0,
) -> dict[str, Any]:
    """Mean ROUGE F1 from 0 to 100, with 95% `intervals`, the `count` of pairs and a `signature`.

    A prediction may have several references; the best counts. `duc` gives recall instead, of the
    prediction's first 75 bytes, pooled over the references.
    """
    if isinstance(predictions, str):
        predictions, references = [predictions], [references]  # type: ignore[list-item]
    listed = [references] if isinstance(references, str) else references
    groups = [[item] if isinstance(item, str) else list(item) for item in listed]
    values = (
        100
        * pair_scores(list(map(str, predictions)), groups, stem=stem, duc=duc)[..., 1 if duc else 2]
    )
    settings = {
        "measure": f"recall@{_DUC_BYTES}bytes" if duc else "f1",
        "tokens": "han-char+word",
        "stem": "porter" if stem else "none",
        "sentences": "newline",
        "refs": reference_counts(groups),
        "multi": "pooled" if duc else "best",
    }
    return summarise(METRICS, values, settings, seed)


def reference_counts(groups: Iterable[Sequence[str]]) -> str:
    sizes = sorted(set(map(len, groups)))
    return f"{sizes[0]}-{sizes[-1]}" if sizes[1:] else str(sizes[0])


def summarise(
    names: Sequence[str],
    values: NDArray[np.float64],
    settings: dict[str, Any],
    seed: int,
    statistic: Statistic = np.asarray,
) -> dict[str, Any]:
    """The report on `values`, [documents, columns]. `statistic` makes scores of their means."""
    low, high = _interval(values, seed, statistic).round(4).tolist()
    settings = settings | {"ci": f"95%/{_RESAMPLES}/seed{seed}", "keygist": __version__}
    return {
        **dict(zip(names, np.array(statistic(values.mean(0))).round(4).tolist(), strict=True)),
        "intervals": {name: [a, b] for name, a, b in zip(names, low, high, strict=True)},
        "count": len(values),
        "signature": "|".join(f"{name}:{value}" for name, value in settings.items()),
    }


def pair_scores(
    predictions: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    stem: bool = True,
    duc: bool = False,
) -> NDArray[np.float64]:
    """[pairs, METRICS, 3]: precision, recall and F1, from 0 to 1."""
    _check(predictions, references)
    split = Tokenizer(stem).pair
    rows: list[Any] = []
    for prediction, group in zip(predictions, references, strict=True):
        if duc:
            prediction = prediction.encode()[:_DUC_BYTES].decode(errors="ignore")
        found = [count_matches(*split(prediction, reference)) for reference in group]
        if len(found) == 1:
            rows.append(found[0])
        elif duc:
            rows.append(np.sum(found, 0).tolist())
        else:
            best = [
                max(each, key=lambda c: c[0] / (c[1] + c[2] or 1))
                for each in zip(*found, strict=True)
            ]
            rows.append(best)
    shared, ours, theirs = np.array(rows, np.float64).transpose(2, 0, 1)
    return np.stack(
        [shared / size.clip(min=0.5) for size in (ours, theirs, (ours + theirs) / 2)], -1
    )


def _check(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> None:
    if len(predictions) != len(references):
        raise KeygistError(f"{len(predictions)} predictions but {len(references)} references")
    if not predictions:
        raise KeygistError("nothing to score")
    for number, (prediction, group) in enumerate(zip(predictions, references, strict=True), 1):
        if not group or not all(isinstance(reference, str) for reference in group):
            raise KeygistError(f"pair {number} needs one or more strings as its references")
        if max(len(prediction), *map(len, group)) > MAX_CHARS:
            raise KeygistError(f"pair {number} has a text of over {MAX_CHARS:,} characters")


def _interval(values: NDArray[np.float64], seed: int, statistic: Statistic) -> NDArray[np.float64]:
    """The percentile bootstrap: [2, scores]."""
    if seed < 0:
        raise KeygistError("the seed must not be negative")
    random, count = np.random.default_rng(seed), len(values)
    draws = (
        np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)
    )
    scores = [statistic(weights @ values / count) for weights in draws]
    return np.percentile(scores, [2.5, 97.5], axis=0)
