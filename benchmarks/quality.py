"""ROUGE of the bundled models with default settings, through `keygist evaluate`.

Usage: python benchmarks/quality.py DATA [dev|test]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common import KEYGIST, jsonl, read_set

SETS = {
    "headline-zh": ["news-zh", "lcsts", "titles-zh"],
    "headline-en": ["news-en", "wikinews-en", "titles-en"],
}


def evaluate(model: str, rows: list[dict], *options: str) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.jsonl")
        path.write_text(jsonl(rows), "utf-8")
        return json.loads(
            subprocess.check_output([*KEYGIST, "evaluate", model, path, "--json", *options])
        )


def scores(report: dict) -> str:
    return " / ".join(f"{report[name]:.1f}" for name in ("rouge1", "rouge2", "rougeL"))


def main(data: Path, split: str = "test") -> None:
    print("| Set | Rows | ROUGE-1 / 2 / L | ROUGE-1 interval | `--raw` | Lead | Fallback |")
    print("|---" * 7 + "|")
    for model, names in SETS.items():
        for name in names:
            rows = read_set(data, name, split)
            ours, raw = evaluate(model, rows), evaluate(model, rows, "--raw")
            low, high = ours["intervals"]["rouge1"]
            lead = f"{scores(ours['baseline'])} ({ours['baseline']['name']})"
            cells = [len(rows), scores(ours), f"{low:.1f}-{high:.1f}", scores(raw), lead]
            print(f"| `{name}`", *cells, f"{ours['fallback']:.1%} |", sep=" | ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
