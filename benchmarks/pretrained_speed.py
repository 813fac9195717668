"""Speed of bart-large-cnn under keygist and its peers. They take turns on each batch of articles.

    python benchmarks/pretrained_speed.py DATA WORK SYSTEM... [--rows A:B] [--threads N] [--batch N]

A system is `transformers`, `ctranslate2-BEAM`, `default`, `keygist-BEAM` or `no-guesses`.
"""

import argparse
import time
from pathlib import Path
from unittest import mock

import pretrained_systems as systems
from common import jsonl, markdown, read_set

_WARM_UP = {"text": "The ferry left at noon. " * 4}


def make(name: str, work: Path, threads: int) -> systems.System:
    kind, _, beam = name.partition("-")
    if kind == "transformers":
        return systems.transformers(threads)
    if kind == "ctranslate2":
        return systems.ctranslate2(work, threads, int(beam))
    if name == "no-guesses":
        return mock.patch("keygist.pretrained.composing._LEAST_CHANCE", 2.0)(systems.ours(threads))
    return systems.ours(threads, beam=int(beam) if beam else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("names", nargs="+", metavar="SYSTEM")
    parser.add_argument("--rows", default="0:20")
    parser.add_argument("--split", default="test")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--batch", type=int, default=1)
    arguments = parser.parse_args()
    first, last = map(int, arguments.rows.split(":"))
    rows = read_set(arguments.data, "news-newts-en", arguments.split)[first:last]
    made = {name: make(name, arguments.work, arguments.threads) for name in arguments.names}
    seconds, results = dict.fromkeys(made, 0.0), {name: [] for name in made}
    for system in made.values():
        system([_WARM_UP])
    for start in range(0, len(rows), arguments.batch):
        for name, system in made.items():
            began = time.perf_counter()
            results[name] += system(rows[start : start + arguments.batch])
            seconds[name] += time.perf_counter() - began
    for name, own in results.items():
        path = arguments.work / f"timed-{name}-{arguments.split}-{first}-{last}.jsonl"
        path.write_text(jsonl(own), "utf-8")
    base = arguments.names[0]
    table = [
        [
            name,
            f"{seconds[name] / len(rows):.2f}",
            f"{seconds[name] / seconds[base]:.2f}",
            str(sum(a["output"] == b["output"] for a, b in zip(own, results[base], strict=True))),
        ]
        for name, own in results.items()
    ]
    print(f"{len(rows)} articles, {arguments.batch} at a time, {arguments.threads} threads")
    print(markdown(["", "Seconds an article", f"Times {base}'s", "Same text"], table))


if __name__ == "__main__":
    main()
