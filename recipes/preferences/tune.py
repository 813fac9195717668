"""Teach a model to prefer its better samples, by direct preference optimisation (Rafailov et al.
2023). Ordinary training goes on beside it, which keeps the model fluent and obedient to guidance.

Usage: python recipes/preferences/tune.py MODEL TRAIN.jsonl SAMPLES.jsonl OUT [OPTIONS]
"""

import argparse
import copy
import json
import random
import tempfile
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import msgspec
import numpy as np
import torch
from rich.progress import track
from torch import Tensor
from torch.nn.functional import logsigmoid

import keygist
from keygist.features.batch import Arrays, pad
from keygist.features.vocabulary import END, PAD, ExtendedVocabulary
from keygist.layers.decoders import Tensors
from keygist.models import build_network
from keygist.models.base import Generator
from keygist.runtime.folder import Blueprint, locate, read_weights
from keygist.runtime.writing_model import WritingModel
from keygist.training.batches import Batches
from keygist.training.corpus import Corpus, Lexicon, Pair, write_corpus
from keygist.training.export import export_model
from keygist.training.machine import keep_freed_memory
from keygist.training.optimizer import make_optimizer

BATCH, POOL = 32, 16  # pairs; batches that are sorted by length together
ORDINARY_BATCH, ORDINARY_WEIGHT = 12, 0.2
RATE, WARMUP, CLIP = 0.0005, 10, 20
LEAST_GAP = 0.04  # in merit, under which a pair is noise
EXTRA_TOKEN = 0.006  # its cost in merit: ROUGE alone would draw headlines out


def choose_pair(row: dict, caution: float, long: float) -> dict:
    """The row with only its best sample and its worst."""

    def merit(sample: dict) -> float:
        extra = max(0, len(sample["tokens"]) - long)
        return sample["rouge"] - caution * sample["faults"] - EXTRA_TOKEN * extra

    worst, *_, best = sorted(row["samples"], key=merit)
    return row | {"samples": [best, worst], "gap": merit(best) - merit(worst)}


def pair_batches(model: WritingModel, rows: list[dict]) -> Iterator[Arrays]:
    shuffler = random.Random(0)
    for pool in batched(rows, POOL * BATCH, strict=False):
        briefs = [(model.raw_brief(row["text"]), row) for row in pool]
        briefs.sort(key=lambda item: (len(item[0].writer.source_ids) // 32, _length(item[1])))
        batches = list(batched(briefs, BATCH, strict=False))
        for batch in shuffler.sample(batches, len(batches)):
            samples = [sample for _, row in batch for sample in row["samples"]]
            target = pad([[*each["tokens"], END] for each in samples]).reshape(len(batch), 2, -1)
            yield model.arrays([brief for brief, _ in batch]) | {
                "target": target,
                "budget": np.zeros_like(target),
                "gap": np.array([row["gap"] for _, row in batch]),
            }


def _length(row: dict) -> int:
    return max(len(sample["tokens"]) for sample in row["samples"])


def margins(network: Generator, batch: Tensors) -> Tensor:
    """[B]: the lead in log-probability, for a `target` of [B, 2, T], the better first."""
    real = batch["target"] != PAD
    log_probs = torch.zeros(real.shape).masked_scatter(real, network.read_targets(batch)[0])
    better, worse = log_probs.sum(-1).T
    return better - worse


def preference_loss(network: Generator, before: Generator, batch: Tensors, beta: float) -> Tensor:
    """A pair counts by the gap in its merits."""
    losses = -logsigmoid(beta * (margins(network, batch) - margins(before, batch))) * 2 / beta
    return (batch["gap"] * losses).sum() / batch["gap"].sum()


def ordinary_batches(path: Path, count: int, blueprint: Blueprint, folder: Path) -> Batches:
    with path.open(encoding="utf-8") as lines:
        rows, lexicon = list(map(json.loads, lines)), Lexicon()
    pairs = (Pair(**row) for row in random.Random(1).sample(rows, min(count, len(rows))))
    write_corpus(pairs, folder, blueprint.tokenizer, blueprint.config.text, lexicon, count=False)
    ids = np.array(ExtendedVocabulary(blueprint.vocabulary).encode(lexicon.ids))
    return Batches(Corpus(folder), ids, ORDINARY_BATCH, seed=0)


def tune(
    network: Generator, model: WritingModel, rows: list[dict], ordinary: Batches, beta: float
) -> None:
    settings = model.blueprint.config.training
    settings = msgspec.structs.replace(settings, optimizer="muon", weight_decay=0.0)
    optimizer, steps = make_optimizer(network, settings, bf16=False), -(-len(rows) // BATCH)
    before = copy.deepcopy(network).eval().requires_grad_(False)
    for step, pairs in enumerate(track(pair_batches(model, rows), total=steps)):
        preference_loss(network.eval(), before, _tensors(pairs), beta).backward()
        losses = network.train()(_tensors(ordinary.for_step(step)))
        (ORDINARY_WEIGHT * sum(losses.values()) / ORDINARY_BATCH).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), CLIP)
        for group in optimizer.param_groups:
            group["lr"] = RATE * group["boost"] * min((step + 1) / WARMUP, 1 - step / steps)
        optimizer.step()
        optimizer.zero_grad()


def _tensors(batch: Arrays) -> Tensors:
    return {name: torch.from_numpy(array) for name, array in batch.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "train", "samples", "out"):
        parser.add_argument(name, type=str if name == "model" else Path)
    parser.add_argument("--caution", type=float, default=0.03, help="ROUGE paid to avoid a fault")
    parser.add_argument("--beta", type=float, default=0.2, help="how near the model is to stay")
    parser.add_argument("--long", type=int, default=np.inf, help="tokens from which length costs")
    parser.add_argument("--share", type=float, default=1.0, help="of the change that is kept")
    given = parser.parse_args()
    keep_freed_memory()
    torch.manual_seed(0)
    model = keygist.load(given.model)
    first = read_weights(locate(given.model))
    network = build_network(model.blueprint, first)
    with given.samples.open(encoding="utf-8") as lines:
        pairs = (choose_pair(json.loads(line), given.caution, given.long) for line in lines)
        rows = [row for row in pairs if row["gap"] > LEAST_GAP]
    with tempfile.TemporaryDirectory() as scratch:
        count = len(rows) * ORDINARY_BATCH // BATCH
        ordinary = ordinary_batches(given.train, count, model.blueprint, Path(scratch))
        tune(network, model, rows, ordinary, given.beta)
    given.out.mkdir(parents=True, exist_ok=True)
    weights = first | {
        name: first[name] + given.share * (tensor.detach().numpy() - first[name])
        for name, tensor in network.named_parameters()
    }
    export_model(model.blueprint, weights, given.out)


if __name__ == "__main__":
    main()
