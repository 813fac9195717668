"""Corpus BLEU, by sacreBLEU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keygist.metrics.report import reference_counts, summarise
from keygist.text.script import detect_language


def score_bleu(
    predictions: Sequence[str], references: Sequence[Sequence[str]], seed: int = 0
) -> dict[str, Any]:
    """In lower case. Predictions may differ in their number of references."""
    import sacrebleu

    chinese = detect_language(" ".join(group[0][:40] for group in references[:100])) == "zh"
    metric = sacrebleu.BLEU(lowercase=True, force=True, tokenize="zh" if chinese else "13a")
    rows = []
    for prediction, group in zip(predictions, references, strict=True):
        own = metric.corpus_score([prediction], [[reference] for reference in group])
        rows.append([own.sys_len, own.ref_len, *own.counts, *own.totals])

    def bleu(means: NDArray[np.float64]) -> list[float]:
        ours, theirs, *counts = np.rint(means * len(rows)).astype(int).tolist()
        return [metric.compute_bleu(counts[:4], counts[4:], ours, theirs, "exp").score]

    settings = {
        "sacrebleu": sacrebleu.__version__,
        "case": "lc",
        "tok": metric.tokenizer_signature,
        "smooth": "exp",
        "refs": reference_counts(references),
    }
    return summarise(("bleu",), np.array(rows, np.float64), settings, seed, bleu)
