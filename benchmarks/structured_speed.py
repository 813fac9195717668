"""Speed of `describe` and `comment`, beside OpenNMT-py at equal sizes. Needs a quiet machine.

Usage: python benchmarks/structured_speed.py DATA RUNS, once structured.py has trained RUNS.

The peer is its copy model with the same widths, output vocabulary and beam. It is given the tokens
ready cut, and writes as many as keygist does on average. keygist starts from raw rows.
"""

import json
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import KEYGIST, best_rate, jsonl, markdown, read_set
from reference import SIDES, measure
from speed import process

import keygist
from keygist.io.fields import source_article
from keygist.io.records import source_record

JOBS = {
    "describe": ("e2e", "e2e", source_record, "summaries"),
    "comment": ("comments", "comments-zh", source_article, "comments"),
}
COMPARED, MANY = 128, 4000


def peer_rates(model: keygist.Model, job: str, sets: dict, steps: int, folder: Path) -> list[float]:
    config, vocabulary, tokenizer = model.blueprint
    *_, source, targets = JOBS[job]
    for split, rows in sets.items():
        sides = {
            "text": [source(row).text for row in rows],
            "summary": [random.choice(row[targets]) for row in rows],
        }
        for side, texts in sides.items():
            cut = (tokenizer.keys(text)[: config.text.window] for text in texts)
            lines = (
                " ".join(key.strip() or "_" for key in keys) for keys in cut
            )  # a pause is a key
            (folder / f"{split}.{side}").write_text("\n".join(lines) + "\n", "utf-8")
    sizes = {"embedding": config.network.embedding, "hidden": config.network.hidden}
    sizes |= {"vocabulary": vocabulary.writable, "beam": config.search.beam, "steps": steps}
    (folder / "sizes.json").write_text(json.dumps(sizes))
    measure(SIDES["OpenNMT-py"], "train", "bilinear", folder)
    return list(measure(SIDES["OpenNMT-py"], "decode", "bilinear", folder).values())


def figures(job: str, data: Path, runs: Path, scratch: Path) -> dict[str, str]:
    run, name, *_ = JOBS[job]
    model, train = keygist.load(runs / run), read_set(data, name, "train")
    rows = random.sample(read_set(data, name, "test"), COMPARED)
    write = partial(getattr(keygist, job), model=model, threads=1)
    tokens = sum(len(model.blueprint.tokenizer.keys(str(result))) for result in write(rows))
    steps = round(tokens / len(rows)) + 1
    peers = peer_rates(model, job, {"train": train, "dev": rows}, steps, scratch)
    rates = [
        best_rate(len(rows), work) for work in (lambda: write(rows), lambda: [*map(write, rows)])
    ]
    many = (train * 3)[:MANY]
    cells = {
        f"Python, {manner}, per CPU-second": f"{ours:.0f} against {peer:.1f} ({ours / peer:.1f}x)"
        for manner, ours, peer in zip(
            (f"{COMPARED} rows", "one at a time"), rates, peers, strict=True
        )
    }
    cells[f"Python, {MANY:,} rows, per CPU-second"] = (
        f"{best_rate(MANY, lambda: write(many), 1):.0f}"
    )
    for label, own, repeats in (("one row", rows[:1], 5), (f"{MANY:,} rows", many, 1)):
        (scratch / "rows.jsonl").write_text(jsonl(own), "utf-8")
        command = [*KEYGIST, job, str(scratch / "rows.jsonl"), "--model", str(runs / run)]
        cells[f"Command, {label}"] = "{:.2f} s, {:.0f} MB".format(*process(command, repeats))
    return cells


def main(data: Path, runs: Path) -> None:
    random.seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        found = [figures(job, data, runs, Path(scratch)) for job in JOBS]
    rows = [[name, *(cells[name] for cells in found)] for name in found[0]]
    print(markdown(["What", *(f"`{job}`" for job in JOBS)], rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
