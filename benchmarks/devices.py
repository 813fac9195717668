"""Decoding on a GPU, beside one CPU thread of the same machine.

Usage: python benchmarks/devices.py DATA

Decoding is of `news-zh` from raw text, in documents a second. The large model is `pointer` at
about a paper's sizes, trained just long enough to write headlines of the usual length.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import jsonl, markdown, read_set

import keygist
from keygist.training.run import train

LARGE = {"embedding": 512, "hidden": 1024, "encoder_layers": 2, "decoder_layers": 2}
LARGE |= {"condense": False, "learning_rate": 0.001, "evaluations": 1}


def rate(count: int, work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


def decoding(model: Path | str, rows: list[dict]) -> list[str]:
    def write(some: list[dict], device: str) -> list[str]:
        return list(map(str, keygist.headline(some, model=model, device=device, threads=1)))

    def rates(device: str) -> str:
        batch = rate(len(rows), lambda: write(rows, device))
        return f"{batch:.0f} / {rate(20, lambda: [write([r], device) for r in rows[:20]]):.0f}"

    alike = sum(
        map(str.__eq__, write(rows, "cpu"), write(rows, "cuda"), strict=True)
    )  # warms up too
    return [rates("cpu"), rates("cuda"), f"{alike / len(rows):.0%}"]


def main(data: Path) -> None:
    rows = read_set(data, "news-zh", "dev")
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "rows.jsonl")).write_text(jsonl(rows), "utf-8")
        out = Path(scratch, "large")
        train("pointer", file, file, out, steps=150, settings=LARGE, device="cuda", quiet=True)
        models = {"`headline-zh`": "headline-zh", "Large": out}
        table = [[name, *decoding(model, rows[:200])] for name, model in models.items()]
    print(markdown(["Model", "CPU, batch / one at a time", "GPU", "Same text"], table))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
