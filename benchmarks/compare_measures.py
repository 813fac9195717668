"""What compare.py measures of one model. Decoding is `--raw`, but for `guarded`."""

import math
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from rich.console import Console

import keygist
from keygist.io.reader import Reader
from keygist.metrics.report import pair_scores
from keygist.models import build_network
from keygist.runtime.folder import Blueprint, read_weights
from keygist.text.script import HAN, fold
from keygist.training.corpus import shared_keywords
from keygist.training.pairs import ExampleFile
from keygist.training.preparing import open_splits
from keygist.training.preparing.generators import prepare
from keygist.training.trainer import Trainer

UNKNOWN = "<unk>"
WARM_UP, STEPS, DOCUMENTS = 2, 8, 192


def measure_quality(folder: Path, file: Path, gold: bool) -> dict:
    rows = list(keygist.read(file))
    model, references = keygist.load(folder), [[row["summary"]] for row in rows]
    asked = [row | {"focus": gold_keywords(row, model.blueprint)} for row in rows] if gold else rows
    outputs = [str(result) for result in keygist.headline(asked, model=model, raw=True, threads=1)]
    with trainer_on(folder, file) as (trainer, batches):
        perplexity = None if gold else math.exp(trainer.dev_loss(batches))
    rouge = pair_scores(outputs, references)[:, :2, 2]
    return {
        **keygist.score(outputs, references),
        "guarded": keygist.score(keygist.headline(asked, model=model, threads=1), references),
        "by_row": (100 * np.column_stack([rouge, [repeated([o], 2) for o in outputs]])).tolist(),
        "outputs": outputs,
        "perplexity": perplexity,
        "repeated": [repeated(outputs, size) for size in (1, 2, 3)],
        "unknown": sum(UNKNOWN in output.lower() for output in outputs) / len(outputs),
        "parameters": sum(weights.numel() for weights in trainer.model.parameters()),
    }


def training_speed(folder: Path, file: Path) -> float:
    """Examples a second, on two threads."""
    torch.set_num_threads(2)
    with trainer_on(folder, file) as (trainer, batches):
        ends, sizes = [], []
        for step in range(WARM_UP + STEPS):
            trainer.update(batch := batches.for_step(step), 1000)
            ends.append(time.perf_counter())
            sizes.append(len(batch["target"]))
    return sum(sizes[WARM_UP:]) / (ends[-1] - ends[WARM_UP - 1])


def decoding_speed(folder: Path, file: Path) -> float:
    """Documents per CPU-second, on one thread, from raw text."""
    rows, model = list(keygist.read(file))[:DOCUMENTS], keygist.load(folder)
    keygist.headline(rows[0], model=model)
    start = time.thread_time()
    keygist.headline(rows, model=model, raw=True, threads=1)
    return len(rows) / (time.thread_time() - start)


def repeated(texts: list[str], size: int) -> float:
    """The share of n-grams, of Han characters and other words, that their text has had before."""
    grams = []
    for text in texts:
        tokens = re.findall(f"[{HAN}]|[a-z0-9]+", text.lower().replace(UNKNOWN, " "))
        grams.append(list(zip(*(tokens[start:] for start in range(size)), strict=False)))
    return sum(len(each) - len(set(each)) for each in grams) / max(1, sum(map(len, grams)))


def gold_keywords(row: dict, blueprint: Blueprint) -> list[str]:
    source, target = (list(blueprint.tokenizer.tokens(fold(row[k]))) for k in ("text", "summary"))
    source = source[: blueprint.config.text.window]
    marked = zip(source, shared_keywords(source, target), strict=True)
    return list(dict.fromkeys(token.word.text for token, mark in marked if mark))


@contextmanager
def trainer_on(folder: Path, file: Path) -> Iterator[tuple]:
    blueprint = Blueprint.read(folder)
    config, rows = blueprint.config, ExampleFile(file, blueprint.config, Reader())
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch), (rows, rows), config, folder, Console(quiet=True))
        batches, _ = open_splits(Path(scratch), config)
        network = build_network(blueprint, read_weights(folder))
        yield Trainer(network, config.training, batches.per_epoch), batches
