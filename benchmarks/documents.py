"""Train and score `hm-gdc` and `dca`, each beside its baselines. It can be resumed.

Usage: python benchmarks/documents.py DATA RUNS [NAME...] [--split dev]

The runs are listed in documents.toml. Their models and figures are kept in RUNS.
"""

from functools import cache
from pathlib import Path

import numpy as np
from common import read_set, with_interval
from plans import Plan, main

import keygist
from keygist.metrics.bleu import bleu_counts, bleu_of, score_bleu
from keygist.metrics.links import score_links
from keygist.metrics.report import summarise
from keygist.runtime.likelihood import log_likelihoods
from keygist.search.guidance import Guidance, Request
from keygist.text.document import Document


def paired(ours: np.ndarray, theirs: np.ndarray, score) -> str:
    """The gain, with its bootstrap interval. Both are [items, counts]; `score` takes their sums."""
    size, count = ours.shape[1], len(ours)

    def gain(means: np.ndarray) -> list[float]:
        return [score(means[:size] * count) - score(means[size:] * count)]

    report = summarise(("gain",), np.hstack([ours, theirs]).astype(float), {}, 0, gain)
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(report["gain"], *report["intervals"]["gain"])


def share(sums: np.ndarray) -> float:
    return 100 * sums[0] / sums[1]


@cache
def translations(folder: Path, file: Path) -> list[str]:
    results = keygist.translate(keygist.read(file), model=folder)
    return [sentence for result in results for sentence in result.output]


@cache
def pronouns(folder: Path, data: Path) -> np.ndarray:
    """[items, 2]: whether the right translation is likelier than each wrong one; and 1."""
    model, right = keygist.load(folder), []
    for item in read_set(data, "docs-zh-en", "contrastive"):
        run = [*item["context_source"], item["source"]]
        brief = model.read_run([Request(0, Document(s), Guidance()) for s in run], raw=True)[-1]
        scores = log_likelihoods(model, brief, [item["target"], *item["contrastive"]])[:, 0]
        right.append([scores[0] > scores[1:].max(), 1])
    return np.array(right)


def measure_translations(plan: Plan, name: str, file: Path) -> dict[str, str]:
    groups = [[target] for row in keygist.read(file) for target in row["target"]]
    outputs, right = translations(plan.model(name), file), pronouns(plan.model(name), plan.data)
    cells = {
        "BLEU": with_interval(score_bleu(outputs, groups, lowercase=False), "bleu"),
        "In lower case": f"{score_bleu(outputs, groups)['bleu']:.1f}",
        "Pronouns right, %": f"{share(right.sum(0)):.1f}",
    }
    if rival := plan.run(name).get("against"):
        both = outputs, translations(plan.model(rival), file)
        counts = (bleu_counts(texts, groups, lowercase=False)[0] for texts in both)
        cells["BLEU gain"] = paired(*counts, bleu_of)
        cells["Pronoun gain"] = paired(right, pronouns(plan.model(rival), plan.data), share)
    return cells


def measure_links(plan: Plan, name: str, file: Path) -> dict[str, str]:
    rows = list(keygist.read(file))
    gold = [[mention["entity"] for mention in row["mentions"]] for row in rows]

    def links(run: str) -> list[list[str | None]]:
        return [
            [each.entity for each in r.output] for r in keygist.link(rows, model=plan.model(run))
        ]

    def counts(found: list[list[str | None]]) -> np.ndarray:
        pairs = (list(zip(*both, strict=True)) for both in zip(found, gold, strict=True))
        return np.array(
            [[sum(a == b for a, b in own if b), sum(bool(b) for _, b in own)] for own in pairs]
        )

    cells = {"Accuracy": with_interval(score_links(ours := links(name), gold), "accuracy")}
    if rival := plan.run(name).get("against"):
        cells["Gain over the local scorer"] = paired(counts(ours), counts(links(rival)), share)
    return cells


def measure(plan: Plan, name: str, split: str) -> dict[str, str]:
    work = measure_links if plan.run(name)["architecture"] == "dca" else measure_translations
    return work(plan, name, plan.rows(name, split))


if __name__ == "__main__":
    main(__file__, __doc__, measure)
