"""ROUGE beside rouge-score: the same scores, and the speed. Needs a quiet machine.

Usage: python benchmarks/rouge_speed.py DATA
"""

import sys
from pathlib import Path

import numpy as np
from common import read_set, seconds
from rouge_score.rouge_scorer import RougeScorer

import keygist
from keygist.metrics.report import pair_scores


def rouge(rows: list[dict]) -> None:
    pairs = [(output, row["summary"]) for row in rows for output in row["systems"].values()]
    outputs, references = [output for output, _ in pairs], [[summary] for _, summary in pairs]
    scorer, theirs = RougeScorer(["rouge1", "rouge2", "rouge4", "rougeL", "rougeLsum"], True), []
    peer = seconds(lambda: theirs.extend(list(scorer.score(b, a).values()) for a, b in pairs))
    ours = seconds(lambda: keygist.score(outputs, references))
    unequal = (np.abs(pair_scores(outputs, references) - theirs).max((1, 2)) > 1e-9).sum()
    print(
        f"ROUGE, pairs per CPU-second: rouge-score {len(pairs) / peer:.0f}, keygist "
        f"{len(pairs) / ours:.0f} ({peer / ours:.1f}x); {unequal} of {len(pairs)} pairs differ"
    )


if __name__ == "__main__":
    rouge(read_set(Path(sys.argv[1]), "rouge-check-en", "test"))
