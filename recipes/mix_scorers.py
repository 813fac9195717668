"""Write the train and dev files of a bundled summary or keyword model.

Usage: python recipes/mix_scorers.py summary-en|summary-zh|keywords-en|keywords-zh DATA OUT

Rows without a reference only add to the word statistics.
"""

import json
import lzma
import sys
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from keygist.text.script import fold
from keygist.text.sentences import split_sentences
from keygist.text.stopwords import is_content
from keygist.text.words import iter_words

UNBUNDLED = {"scisummnet", "inspec"}  # their terms limit use; Inspec's dev split may still tune
BLURBS = {"sina-finance", "baidu-hot"}  # over half of the Chinese rows, and nearly all lead


def rows(data: Path, name: str, split: str, stride: int = 1) -> Iterator[dict]:
    with lzma.open(data / name / f"{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, islice(lines, 0, None, stride)):
            if split == "dev" or not (row.get("restricted") or row.get("source") in UNBUNDLED):
                yield row


def unlabelled(found: Iterator[dict]) -> Iterator[dict]:
    return ({"text": row["text"]} for row in found)


def title_phrases(found: Iterator[dict]) -> Iterator[dict]:
    """Weak labels: a title's runs of content words show where phrases begin and end."""
    for row in found:
        title, text = fold(row["summary"]), fold(row["text"])
        runs = [list(run) for content, run in groupby(iter_words(title), is_content) if content]
        phrases = [title[run[0].start : run[-1].end] for run in runs]
        if phrases := [phrase for phrase in phrases if phrase in text]:
            yield {"text": row["text"], "keywords": phrases}


def summary_en(data: Path, split: str) -> Iterator[dict]:
    for number, row in enumerate(rows(data, "longdocs-en", split)):
        yield row if number % 4 else row | {"title": None}  # users' documents may have none
    yield from rows(data, "news-cnndm-en", split)
    if split == "train":  # the articles above are all long: short texts are learnt from headlines
        yield from rows(data, "news-en", split, 70)
        yield from rows(data, "titles-en", split, 70)
        yield from unlabelled(rows(data, "news-en", split))
        yield from unlabelled(rows(data, "titles-en", split, 2))


def summary_zh(data: Path, split: str) -> Iterator[dict]:
    news = rows(data, "news-zh", split)
    for number, row in enumerate(row for row in news if len(split_sentences(row["text"])) > 1):
        if row["source"] not in BLURBS or number % 4 == 0:
            yield row
    yield from rows(data, "titles-zh", split, 2)
    if split == "train":  # the Chinese texts are all short: length and sections are learnt here
        yield from rows(data, "longdocs-en", split, 3)
        yield from rows(data, "news-cnndm-en", split, 3)
        yield from unlabelled(rows(data, "news-zh", split))
        yield from unlabelled(rows(data, "titles-zh", split))


def keywords_en(data: Path, split: str) -> Iterator[dict]:
    yield from rows(data, "keywords-en", split)
    if split == "train":
        yield from (row for row in rows(data, "longdocs-en", split, 2) if row.get("keywords"))
        papers = (row for row in rows(data, "titles-en", split, 3) if row.get("keywords"))
        yield from (row | {"title": row["summary"]} for row in papers)
        yield from title_phrases(rows(data, "titles-en", split, 40))
        yield from title_phrases(rows(data, "news-en", split, 400))
        yield from unlabelled(rows(data, "news-en", split))
        yield from unlabelled(rows(data, "titles-en", split))


def keywords_zh(data: Path, split: str) -> Iterator[dict]:
    yield from (row for row in rows(data, "titles-zh", split) if row.get("keywords"))
    if split == "train":
        yield from unlabelled(rows(data, "news-zh", split))
        yield from unlabelled(rows(data, "titles-zh", split))


MIXES = {mix.__name__: mix for mix in (summary_en, summary_zh, keywords_en, keywords_zh)}


def main(name: str, data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for split in ("train", "dev"):
        with (out / f"{split}.jsonl").open("w", encoding="utf-8") as mixed:
            for row in MIXES[name.replace("-", "_")](data, split):
                mixed.write(json.dumps(row, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
