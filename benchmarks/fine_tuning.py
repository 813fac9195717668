"""Five minutes of fine-tuning from a CSV file, beside the bundled model and the lead.

Usage: python benchmarks/fine_tuning.py DATA RUNS [lcsts|news-bbc-en]...
"""

import csv
import random
import subprocess
import sys
import time
from pathlib import Path

from common import KEYGIST, markdown, read_set
from quality import evaluate, scores

# The bundled model, and the field that holds the headline.
DOMAINS = {"lcsts": ("headline-zh", "summary"), "news-bbc-en": ("headline-en", "title")}
PAIRS = {"train": 2000, "dev": 200}


def figures(name: str, data: Path, runs: Path) -> list[str]:
    bundled, field = DOMAINS[name]

    def pairs(split: str) -> list[dict]:
        return [{"text": row["text"], "summary": row[field]} for row in read_set(data, name, split)]

    command = [*KEYGIST, "train", "guided", "--from", bundled, "--minutes", "5", "--overwrite"]
    for split, count in PAIRS.items():
        path, rows = runs / f"{name}-{split}.csv", pairs(split)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, ["text", "summary"])
            writer.writeheader()
            writer.writerows(random.Random(0).sample(rows, min(count, len(rows))))
        command += [f"--{split}", str(path)]
    start = time.perf_counter()
    subprocess.run([*command, "--out", runs / name], check=True)
    took = f"{time.perf_counter() - start:.0f} s"
    before, after = (evaluate(model, pairs("test")) for model in (bundled, str(runs / name)))
    interval = "{:.1f}-{:.1f}".format(*after["intervals"]["rouge1"])
    return [f"`{name}`", took, scores(after), interval, scores(before), scores(after["baseline"])]


if __name__ == "__main__":
    data, runs = map(Path, sys.argv[1:3])
    runs.mkdir(parents=True, exist_ok=True)
    table = [figures(name, data, runs) for name in sys.argv[3:] or DOMAINS]
    print(markdown(["Set", "Time", "Fine-tuned", "ROUGE-1 interval", "Bundled", "Lead"], table))
