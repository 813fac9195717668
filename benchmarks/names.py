"""Names in English headlines, found by a tagger that is not keygist's (needs transformers).

Usage: python benchmarks/names.py DATA

Lists each name with a word that the source does not spell out, to be read beside its source.
"""

import random
import re
import sys
from pathlib import Path

from common import headlines, read_set
from transformers import pipeline


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def main(data: Path) -> None:
    rows = random.Random(0).sample(read_set(data, "news-en", "test"), 1000)
    outputs = [result["output"] for result in headlines(rows)]
    tagger = pipeline("token-classification", "dslim/bert-base-NER", aggregation_strategy="first")
    total = listed = 0
    for row, output, entities in zip(rows, outputs, tagger(outputs, batch_size=32), strict=True):
        for entity in entities:
            total += 1
            name = output[entity["start"] : entity["end"]]
            if not words(name) <= words(row["text"]):
                listed += 1
                print(f"{name!r} in {output!r}\n    {row['text']!r}")
    print(f"{listed} of {total} names in {len(rows)} headlines are not spelt out in the source")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
