"""Speed of the bundled models from raw text, of start-up, and of ROUGE. Needs a quiet machine.

Usage: python benchmarks/speed.py DATA
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import KEYGIST, headlines, read_set
from guidance import content_words

import keygist
from keygist.metrics.report import pair_scores

# Linux carries a parent's peak memory over to its child, so a small go-between takes the reading.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def process(command: list[str], runs: int = 9) -> tuple[float, float]:
    """Median seconds, and peak megabytes."""
    printed = [
        subprocess.check_output([sys.executable, "-c", MEASURE, *command]) for _ in range(runs)
    ]
    times, peaks = zip(*(map(float, line.split()) for line in printed), strict=True)
    return statistics.median(times), max(peaks)


def bundled(rows: list[dict], scratch: Path) -> dict[str, str]:
    keygist.headline(rows[0])
    rng = random.Random(0)
    required = [
        row | {"require": rng.sample(content_words(row["text"]), rng.randint(1, 2))} for row in rows
    ]
    plain, guided = (seconds(lambda r=r: keygist.headline(r, threads=1)) for r in (rows, required))
    alone = seconds(lambda: [keygist.headline(row) for row in rows[:200]])
    command = seconds(lambda: headlines(rows), time.perf_counter)
    (scratch / "one.txt").write_text(rows[0]["text"], "utf-8")
    (scratch / "long.txt").write_text((" ".join(r["text"] for r in rows) * 9)[:1_000_000], "utf-8")
    # It inherits keygist's setting that turns ONNX Runtime's telemetry off.
    floor, _ = process([sys.executable, "-c", "import numpy, onnxruntime"])
    short, peak = process([*KEYGIST, "headline", os.fspath(scratch / "one.txt")])
    long, long_peak = process([*KEYGIST, "headline", os.fspath(scratch / "long.txt")], runs=3)
    return {
        "Python, a batch, documents per CPU-second": f"{len(rows) / plain:.0f}",
        "The same with 1 or 2 required words, extra cost": f"{guided / plain - 1:.0%}",
        "Python, one at a time, documents per CPU-second": f"{200 / alone:.0f}",
        "Command, a file of rows, documents a second with start-up": f"{len(rows) / command:.0f}",
        "Command, one article": f"{short:.2f} s, {peak:.0f} MB",
        "The same, against `import numpy, onnxruntime`": f"{short / floor:.1f}x",
        "Command, a text of a million characters": f"{long:.2f} s, {long_peak:.0f} MB",
    }


def rouge(rows: list[dict]) -> None:
    from rouge_score.rouge_scorer import RougeScorer

    pairs = [(output, row["summary"]) for row in rows for output in row["systems"].values()]
    outputs, references = [output for output, _ in pairs], [[summary] for _, summary in pairs]
    scorer, theirs = RougeScorer(["rouge1", "rouge2", "rouge4", "rougeL", "rougeLsum"], True), []
    peer = seconds(lambda: theirs.extend(list(scorer.score(b, a).values()) for a, b in pairs))
    ours = seconds(lambda: keygist.score(outputs, references))
    unequal = (np.abs(pair_scores(outputs, references) - theirs).max((1, 2)) > 1e-9).sum()
    print(
        f"\nROUGE, pairs per CPU-second: rouge-score {len(pairs) / peer:.0f}, keygist "
        f"{len(pairs) / ours:.0f} ({peer / ours:.1f}x); {unequal} of {len(pairs)} pairs differ"
    )


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sets = [read_set(data, name, "test") for name in ("news-zh", "news-en")]
        chinese, english = (bundled(rows, Path(scratch)) for rows in sets)
    print("| What | `news-zh` | `news-en` |\n|---|---|---|")
    for name in chinese:
        print(f"| {name} | {chinese[name]} | {english[name]} |", flush=True)
    rouge(read_set(data, "rouge-check-en", "test"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
