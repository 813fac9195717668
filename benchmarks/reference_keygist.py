"""keygist's side of reference.py. Decoding starts from text, with grounding and the rest on."""

import json
import sys
import time
from functools import partial
from pathlib import Path

from common import best_rate

import keygist

WARM_UP, STEPS = 4, 60
SETTINGS = {
    "embedding": 256,
    "hidden": 256,
    "dropout": 0,
    "window": 100,
    "min_count": 1,
    "vocabulary": 8000,
    "source_vocabulary": 8000,
    "beam": 5,
    "evaluations": 1,
    "min_output": 19,
    "max_output": 19,
}

# Each architecture's own settings under each attention score. ABS+ and the guide are on.
CHOICE = {"additive": {"attention": "additive"}, "dot": {"attention": "dot"}}
ARCHITECTURES = {
    "abs": {"dot": {"mert": "off", "overlap": (1, 0.5, 0.2, -0.1)}},
    "seq2seq": CHOICE,
    "copynet": {"additive": {}},
    "pointer": CHOICE,
    "cgu": CHOICE,
    "cgu-pointer": CHOICE,
    "kign": {"additive": {}},
    "coselective": {"additive": {}},
    "guided": {"dot": {}},
}


def train(attention: str, folder: Path) -> dict[str, float]:
    from keygist.training import run
    from keygist.training.trainer import Trainer

    ends = []
    update = Trainer.update

    def timed(*arguments):
        figures = update(*arguments)
        ends.append(time.perf_counter())
        return figures

    Trainer.update = timed
    files = folder / "train.jsonl", folder / "dev.jsonl", folder / f"pointer-{attention}"
    settings = SETTINGS | {"attention": attention}
    run.train("pointer", *files, steps=WARM_UP + STEPS, settings=settings, threads=2)
    return {"training, examples/s": 64 * STEPS / (ends[-1] - ends[WARM_UP - 1])}


def train_others(attention: str, folder: Path) -> dict[str, float]:
    """Long enough for the first search to pass the rules, so that it takes 20 steps."""
    from keygist.training.run import train

    files = folder / "train.jsonl", folder / "dev.jsonl"
    for name, by_attention in ARCHITECTURES.items():
        if attention in by_attention and not (out := folder / f"{name}-{attention}").exists():
            settings = SETTINGS | by_attention[attention] | {"batch_size": 16}
            train(name, *files, out, steps=48, settings=settings, cache=folder / "cache")
    return {}


def decode(attention: str, folder: Path) -> dict[str, float]:
    texts, rates = (folder / "dev.text").read_text().splitlines(), {}
    for name in (name for name, choices in ARCHITECTURES.items() if attention in choices):
        model = keygist.load(folder / f"{name}-{attention}")
        assert model.blueprint.vocabulary.writable == 8000
        for result in keygist.headline(texts, model=model):
            assert len(result.output.split()) == 19 and not result.fallback
        rates |= decoding_rates(name, model, texts)
    return rates


def bundled(_: str, folder: Path) -> dict[str, float]:
    rates = {}
    for name in ("headline-zh", "headline-en"):
        rows = list(keygist.read(folder / f"{name}.jsonl"))
        rates |= decoding_rates(name, keygist.load(name), rows)
    return rates


def decoding_rates(name: str, model: keygist.Model, texts: list) -> dict[str, float]:
    def run(batch: int) -> None:
        for first in range(0, len(texts), batch):
            keygist.headline(texts[first : first + batch], model=model, threads=1)

    return {
        f"`{name}` decoding, batch {batch}, documents per CPU-second": best_rate(
            len(texts), partial(run, batch)
        )
        for batch in (32, 1)
    }


if __name__ == "__main__":
    job, attention, folder = sys.argv[1:]
    jobs = {"train": train, "train-others": train_others, "decode": decode, "bundled": bundled}
    print(json.dumps(jobs[job](attention, Path(folder))))
