"""The jobs of bench.py, and their inputs: many ordinary rows, and one very long one."""

import random
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from common import jsonl, read_set

from keygist.training.run import train

MANY, LONG_CHARS = 500, 1_000_000
_SHORT_DOCUMENT, _LONG_DOCUMENT, _LONG_RECORD, _LINKED_ARTICLES = 5, 2000, 200, 100
_UNBUNDLED = {
    "describe": ("table2text", "e2e"),
    "comment": ("graph2seq", "comments-zh"),
    "translate": ("hm-gdc", "docs-zh-en"),
    "link": ("dca", "linking-en"),
}


class Case(NamedTuple):
    label: str
    job: str
    model: str
    rows: list[dict]
    long: dict


def trained(job: str, data: Path, runs: Path) -> str:
    """RUNS/JOB. If no model is there, one is trained for three minutes."""
    if not (out := runs / job).exists():
        architecture, name = _UNBUNDLED[job]
        runs.mkdir(parents=True, exist_ok=True)
        files = [runs / f"{name}-{split}.jsonl" for split in ("train", "dev")]
        for file, split in zip(files, ("train", "dev"), strict=True):
            file.write_text(jsonl(read_set(data, name, split)), "utf-8")
        entities = data / name / "entities.jsonl.xz" if job == "link" else None
        train(architecture, *files, out, minutes=3, entities=entities)
    return str(out)


def cases(data: Path, runs: Path) -> list[Case]:
    def rows(name: str, *fields: str) -> list[dict]:
        found = [{field: row[field] for field in fields} for row in read_set(data, name, "test")]
        random.Random(0).shuffle(found)
        return list(islice(cycle(found), MANY))

    def of_text(label: str, job: str, model: str, name: str, *more: str) -> Case:
        own = rows(name, "text", *more)
        every = [row["text"] for row in read_set(data, name, "test")]
        text = "\n\n".join(islice(cycle(every), LONG_CHARS // 50))[:LONG_CHARS]
        return Case(label, job, model, own, own[0] | {"text": text})

    models = {job: trained(job, data, runs) for job in _UNBUNDLED}
    records, articles = rows("e2e", "table"), rows("linking-en", "text", "mentions")
    lines = cycle(s for row in read_set(data, "docs-zh-en", "test") for s in row["sentences"])
    scenes = [{"sentences": list(islice(lines, _SHORT_DOCUMENT))} for _ in range(MANY)]
    script = {"sentences": list(islice(lines, _LONG_DOCUMENT))}
    return [
        of_text("headline, zh", "headline", "headline-zh", "news-zh"),
        of_text("headline, en", "headline", "headline-en", "news-en"),
        of_text("summarize, en", "summarize", "summary-en", "news-cnndm-en"),
        of_text("keywords, en", "keywords", "keywords-en", "titles-en"),
        of_text("keywords, zh", "keywords", "keywords-zh", "titles-zh"),
        Case("describe", "describe", models["describe"], records, _one_record(records)),
        of_text("comment", "comment", models["comment"], "comments-zh", "title"),
        Case("translate", "translate", models["translate"], scenes, script),
        Case("link", "link", models["link"], articles, _one_text(articles[:_LINKED_ARTICLES])),
    ]


def _one_record(rows: list[dict]) -> dict:
    """Each field holds the values of many rows."""
    tables = [row["table"] for row in rows[:_LONG_RECORD]]
    names = dict.fromkeys(name for table in tables for name in table)
    return {"table": {name: ", ".join(t[name] for t in tables if name in t) for name in names}}


def _one_text(rows: list[dict]) -> dict:
    text, mentions = "", []
    for row in rows:
        at = len(text)
        mentions += [m | {"start": m["start"] + at, "end": m["end"] + at} for m in row["mentions"]]
        text += row["text"] + "\n"
    return {"text": text, "mentions": mentions}
