"""Train `global-local` and its ablations on `longdocs-en`, and score them. It can be resumed.

Usage: python benchmarks/global_local.py DATA RUNS
"""

import subprocess
import sys
from pathlib import Path

from common import KEYGIST, read_set
from quality import evaluate, scores

SHORT = ["--steps=200", "--set=learning_rate=0.001"]  # eight epochs
RUNS = {
    "paper": ["--steps=1250"],
    "concat": SHORT,
    "attentive": [*SHORT, "--set=decoder=attentive"],
    **{name: [*SHORT, f"--set=context={name}"] for name in ("local", "global", "none")},
}


def main(data: Path, runs: Path) -> None:
    files = [f"--{split}={data / 'longdocs-en' / split}.jsonl.xz" for split in ("train", "dev")]
    rows = read_set(data, "longdocs-en", "test")
    print(
        "| Run | ROUGE-1 / 2 / L, `--raw` | ROUGE-1 interval | `--words 200` |\n|---|---|---|---|"
    )
    for name, options in RUNS.items():
        if not (out := runs / name).exists():
            command = ["train", "global-local", *files, f"--out={out}", "--threads=1", *options]
            subprocess.run([*KEYGIST, *command], check=True)
        raw, plain = evaluate(str(out), rows, "--raw"), evaluate(str(out), rows, "--words=200")
        low, high = raw["intervals"]["rouge1"]
        print(f"| {name} | {scores(raw)} | {low:.1f}-{high:.1f} | {scores(plain)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
