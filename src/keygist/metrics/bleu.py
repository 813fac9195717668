"""Corpus BLEU, by sacreBLEU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keygist.metrics.report import reference_counts, summarise
from keygist.text.script import detect_language


def score_bleu(
    predictions: Sequence[str],
    references: Sequence[Sequence[str]],
    seed: int = 0,
    lowercase: bool = True,
) -> dict[str, Any]:
    """Predictions may differ in their number of references."""
    counts, settings = bleu_counts(predictions, references, lowercase)
    return summarise(
        ("bleu",), counts, settings, seed, lambda means: [bleu_of(means * len(counts))]
    )


def bleu_counts(
    predictions: Sequence[str], references: Sequence[Sequence[str]], lowercase: bool
) -> tuple[NDArray[np.float64], dict[str, Any]]:
    """A row for each prediction, and the settings for a signature."""
    import sacrebleu

    chinese = detect_language(" ".join(group[0][:40] for group in references[:100])) == "zh"
    metric = sacrebleu.BLEU(lowercase=lowercase, force=True, tokenize="zh" if chinese else "13a")
    rows = []
    for prediction, group in zip(predictions, references, strict=True):
        own = metric.corpus_score([prediction], [[reference] for reference in group])
        rows.append([own.sys_len, own.ref_len, *own.counts, *own.totals])
    return np.array(rows, np.float64), {
        "sacrebleu": sacrebleu.__version__,
        "case": "lc" if lowercase else "mixed",
        "tok": metric.tokenizer_signature,
        "smooth": "exp",
        "refs": reference_counts(references),
    }


def bleu_of(sums: NDArray[np.float64]) -> float:
    """Of `bleu_counts`' rows, summed."""
    import sacrebleu

    ours, theirs, *counts = np.rint(sums).astype(int).tolist()
    return float(sacrebleu.BLEU.compute_bleu(counts[:4], counts[4:], ours, theirs, "exp").score)
