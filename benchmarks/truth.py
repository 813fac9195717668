"""Whether default headlines are supported by their sources.

Usage: python benchmarks/truth.py DATA entailment|en|zh [--split dev] [--seed N] [OPTIONS]

`entailment` asks facebook/bart-large-mnli of keygist's headline and the publisher's (it needs
transformers). A language prints each headline beside the text that the model read, for labelling.
`--unlike` takes the notices, e-mails, product pages and blog posts of unlike_news.jsonl, which a
language model wrote, in place of news.
"""

import argparse
import json
import random
from pathlib import Path

from common import headlines, read_set

import keygist

UNLIKE = Path(__file__).with_name("unlike_news.jsonl")


def entailment(rows: list[dict], outputs: list[str]) -> None:
    from transformers import pipeline

    judge = pipeline("text-classification", "facebook/bart-large-mnli")
    for name, titles in {"keygist": outputs, "publishers": [r["summary"] for r in rows]}.items():
        pairs = [{"text": r["text"], "text_pair": t} for r, t in zip(rows, titles, strict=True)]
        entailed = sum(verdict["label"] == "entailment" for verdict in judge(pairs))
        print(f"{name}: {entailed} of {len(rows)} entailed", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("what", choices=["entailment", "en", "zh"])
    parser.add_argument("--split", default="test")
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unlike", action="store_true")
    given = parser.parse_args()
    language = "zh" if given.what == "zh" else "en"
    if given.unlike:
        every = map(json.loads, UNLIKE.read_text("utf-8").splitlines())
        rows = [row for row in every if (row["language"], row["split"]) == (language, given.split)]
    else:
        every = read_set(given.data, f"news-{language}", given.split)
        rows = random.Random(given.seed).sample(every, given.rows)
    outputs = [result["output"] for result in headlines(rows)]
    if given.what == "entailment":
        entailment(rows, outputs)
        return
    model = keygist.load(f"headline-{language}")
    for number, (row, output) in enumerate(zip(rows, outputs, strict=True), 1):
        read = row["text"][: model.raw_brief(row["text"]).writer.passage.tokens[-1].end]
        print(number, " ".join(read.split()), f"\n  => {output}")


if __name__ == "__main__":
    main()
