"""What the benchmarks share: reading a data set, and running the command."""

import json
import lzma
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

KEYGIST = [sys.executable, "-m", "keygist"]


def read_set(data: Path, name: str, split: str) -> list[dict]:
    """The rows that figures are reported on: unrestricted, and for LCSTS rated 3 or more."""
    with lzma.open(data / name / f"{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [row for row in rows if not row.get("restricted") and row.get("score", 5) >= 3]


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def best_rate(count: int, work: Callable[[], object], passes: int = 3) -> float:
    """Items per CPU-second, in the fastest pass: on a shared machine the others measure noise."""
    return count / min(seconds(work) for _ in range(passes))


def kept(path: Path, make: Callable[[], str]) -> Path:
    """The file, which is made if it is missing."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_text(make(), "utf-8")
        partial.replace(path)
    return path


def markdown(columns: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (columns, *rows)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]]) + "\n"


def with_interval(report: dict, name: str) -> str:
    return "{:.1f} ({:.1f}-{:.1f})".format(report[name], *report["intervals"][name])


def jsonl(rows: list[dict]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def headlines(rows: list[dict], *options: str) -> list[dict]:
    """The results of `keygist headline --json`."""
    command = [*KEYGIST, "headline", "--json", *options]
    done = subprocess.run(command, input=jsonl(rows).encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]
