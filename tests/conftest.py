import json
import os
import random
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
ENGLISH = (ROOT / "examples/ferry-en.txt").read_text("utf-8").strip()
CHINESE = (ROOT / "examples/bridge-zh.txt").read_text("utf-8").strip()

TINY = {"embedding": 32, "hidden": 48, "word_buckets": 64, "batch_size": 16, "dropout": 0.0}
TINY |= {"learning_rate": 0.01, "precision": "float32", "min_count": 3}
THINGS = ["boats", "pears", "lamps", "tents", "drums", "kites"]
VARIANTS = {
    "seq2seq": ("seq2seq", {"attention": "dot"}),
    "pointer": ("pointer", {"attention": "additive"}),
    "coverage": ("pointer", {"coverage": True}),
    "fed": ("pointer", {"coverage": True, "input_feeding": True, "decoder_layers": 2}),
    "subword": ("pointer", {"unit": "subword", "vocabulary": 90}),
    "guided": ("guided", {}),
    "abs": ("abs", {}),
    "copynet": ("copynet", {}),
    "cgu": ("cgu", {}),
    "cgu-pointer": ("cgu-pointer", {}),
    "kign": ("kign", {}),
    "coselective": ("coselective", {}),
}
GENERATORS = "abs seq2seq copynet pointer cgu cgu-pointer kign coselective guided".split()
CANNOT_COPY = ("seq2seq", "abs", "cgu")


def shop_rows(count, seed, names=True):
    """A tiny task. Each name is new, so only a model that copies can write it."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        made_up = "".join(rng.choice("bdfgkmptvz") + rng.choice("aeiou") for _ in range(3))
        name, thing = made_up.title() if names else "Mira", rng.choice(THINGS)
        opening = rng.choice(["Today", "Last week", "At the old market"])
        text = f"{opening} {name} sold some {thing}." + " It was cold." * rng.randrange(4)
        rows.append({"text": text, "summary": f"{name} sells {thing}"})
    return rows


def people(count, seed):
    """Records whose names and years are new. A writer in three leaves the trade out."""
    rng, rows = random.Random(seed), []
    for row in shop_rows(count, seed):
        name, _, thing = row["summary"].split()
        table = {"name": name, "birthYear": rng.randrange(1000, 2000), "trade": thing}
        trade = f" {name} sells {thing}." if rng.random() < 0.66 else ""
        rows.append({"table": table, "summary": f"{name} was born in {table['birthYear']}.{trade}"})
    return rows


def posts(count, seed):
    """Each post names someone new, and its readers name them too."""
    rows = []
    for row in shop_rows(count, seed):
        name, _, thing = row["summary"].split()
        text = f"It rained. The stall of {name} ran out of {thing}. So it was."
        comments = [f"Well done {name}", f"{name} is great", f"I want {thing}", f"More {thing} now"]
        rows.append({"title": f"No more {thing}", "text": text, "comments": comments})
    return rows


def small_world():
    """Each of three lands has a town of every name, and only links tell which is whose."""
    lands = ["Alba", "Brin", "Cora"]
    towns = [
        {"entity": f"Port {n} ({land})", "links": [land], "type": "GPE"}
        for n in range(8)
        for land in lands
    ]
    rows = [{"entity": land, "links": [], "aliases": ["布林"] * (land == "Brin")} for land in lands]
    people = [
        {"entity": "Ada Quill", "links": [], "type": "PER"},
        {"entity": "Harbour", "links": []},
    ]
    return [*rows, *towns, *people]


def linked_stories(count, seed, unseen=False):
    """The text calls its land only `there`, so the linked entities alone can say which it is."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        land, numbers = (
            rng.choice(["Alba", "Brin", "Cora"]),
            rng.sample(range(5, 8) if unseen else range(5), 2),
        )
        names = [f"Port {number}" for number in numbers]
        text = f"From there we visited the harbour, {names[0]} and {names[1]}."
        mentions = [{"mention": "there", "entity": land, "candidates": [land]}]
        mentions += [{"mention": name, "entity": f"{name} ({land})"} for name in names]
        rows.append({"text": text, "mentions": mentions})
    return rows


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def cli(*arguments, stdin="", **options):
    command = [sys.executable, "-W", "error", "-m", "keygist", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    return write_rows(folder / "train.jsonl", shop_rows(600, 1)), write_rows(
        folder / "dev.jsonl", shop_rows(16, 2)
    )


@pytest.fixture(scope="session")
def structured(tmp_path_factory):
    """Trains `table2text` or `graph2seq` once for the given steps and settings."""
    from keygist.training.run import train

    @cache
    def folder_of(architecture, steps=160, **settings):
        folder = tmp_path_factory.mktemp(architecture)
        make = people if architecture == "table2text" else posts
        files = [
            write_rows(folder / f"{n}.jsonl", make(n, n)) for n in (400 if steps > 9 else 40, 8)
        ]
        options = TINY | {"output_layer": "float32", "max_output": 16} | settings
        return train(
            architecture,
            *files,
            folder / "model",
            steps=steps,
            settings=options,
            threads=1,
            quiet=True,
        )

    return folder_of


@pytest.fixture(scope="session")
def trained(tmp_path_factory, shop):
    """Trains each variant once for all of pytest's workers; returns its folder."""
    from keygist.training.run import train

    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def folder_of(variant):
        architecture, extra = VARIANTS[variant]
        out, files = shared / f"trained-{variant}" / "model", shop
        out.parent.mkdir(exist_ok=True)
        with FileLock(out.parent / "lock"):
            if out.exists():
                return out
            if variant in CANNOT_COPY:
                files = [write_rows(out.parent / "rows.jsonl", shop_rows(200, 1, names=False))] * 2
            options = TINY | extra | {"output_layer": "int8" if variant == "subword" else "float32"}
            steps = 500 if variant == "subword" else 160
            return train(
                architecture, *files, out, steps=steps, settings=options, threads=1, quiet=True
            )

    return folder_of
