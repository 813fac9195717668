"""What the benchmarks share: reading a data set, and running the command."""

import json
import lzma
import subprocess
import sys
from pathlib import Path

KEYGIST = [sys.executable, "-m", "keygist"]


def read_set(data: Path, name: str, split: str) -> list[dict]:
    """The rows that figures are reported on: unrestricted, and for LCSTS rated 3 or more."""
    with lzma.open(data / name / f"{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [row for row in rows if not row.get("restricted") and row.get("score", 5) >= 3]


def jsonl(rows: list[dict]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def headlines(rows: list[dict], *options: str) -> list[dict]:
    """The results of `keygist headline --json`."""
    command = [*KEYGIST, "headline", "--json", *options]
    done = subprocess.run(command, input=jsonl(rows).encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]
