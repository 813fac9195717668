"""`summarize` and `keywords` beside their peers, and as the input grows. Needs a quiet machine.

Usage: python benchmarks/extraction_speed.py DATA        (pip install sumy yake jieba)
"""

import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import jieba.analyse
import yake
from common import KEYGIST, jsonl, read_set
from speed import process, seconds
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words

import keygist


class PlainTokenizer:
    """sumy's own needs a download, and is slower than this."""

    to_sentences = staticmethod(re.compile(r"(?<=[.!?])\s+").split)
    to_words = staticmethod(re.compile(r"[^\W\d_]+").findall)


def sumy() -> Callable[[str], object]:
    summariser = TextRankSummarizer(Stemmer("english"))
    summariser.stop_words = get_stop_words("english")
    return lambda text: summariser(PlaintextParser.from_string(text, PlainTokenizer()).document, 3)


def texts(data: Path, name: str, source: str | None = None) -> list[str]:
    rows = (row for row in read_set(data, name, "test") if source in (None, row.get("source")))
    return [row.get("text") or "\n\n".join(s["text"] for s in row["sections"]) for row in rows]


def first_words(text: str, count: int) -> str:
    return "".join(re.findall(r"\S+\s*", text)[:count])


def peers(data: Path, papers: str) -> None:
    """The sides take turns on five parts. A batch meets its texts for the first time."""
    tens = [first_words(papers[start:], 10_000) for start in range(0, 600_000, 100_000)]
    yakes = yake.KeywordExtractor(lan="en", n=3, top=10).extract_keywords
    contests = [
        ("`summarize`, `news-cnndm-en`", texts(data, "news-cnndm-en"), "sumy TextRank", sumy()),
        ("`summarize`, 10,000 words", tens, "sumy TextRank", sumy()),
        ("`keywords`, Inspec", texts(data, "keywords-en", "inspec"), "yake", yakes),
        (
            "`keywords`, `titles-zh`",
            texts(data, "titles-zh"),
            "jieba TextRank",
            jieba.analyse.textrank,
        ),
    ]
    print("| Documents per CPU-second | Peer | Its rate | keygist, a batch | One at a time |")
    print("|---" * 5 + "|")
    for name, (first, *rest), peer, work in contests:
        job = getattr(keygist, name.split("`")[1])
        work(first), job(first)
        parts = [rest[start::5] for start in range(5)]
        times = [
            [
                seconds(run) / len(part)
                for run in (
                    lambda p=part, w=work: list(map(w, p)),
                    lambda p=part, j=job: j(p),
                    lambda p=part, j=job: list(map(j, p)),
                )
            ]
            for part in parts
        ]
        theirs, *ours = map(statistics.mean, zip(*times, strict=True))
        cells = (f"{1 / each:.0f} ({theirs / each:.1f}x)" for each in ours)
        print(f"| {name} | {peer} | {1 / theirs:.3g}", *cells, sep=" | ", end=" |\n", flush=True)


def commands(data: Path, papers: str, scratch: Path) -> None:
    news, chinese = texts(data, "news-newts-en"), texts(data, "news-zh")
    inputs = {
        "One English article": news[0],
        "One Chinese article": chinese[0],
        "1,000 English articles": jsonl([{"text": t} for t in texts(data, "news-cnndm-en")]),
        "100,000 words": first_words(papers, 100_000),
        "1,000,000 words": first_words(papers, 1_000_000),
        "1,000,000 Chinese characters": ("\n".join(chinese) * 9)[:1_000_000],
    }
    print("\n| The command, with start-up | `summarize` | `keywords` |\n|---|---|---|")
    for name, text in inputs.items():
        path = scratch / ("rows.jsonl" if "articles" in name else "text.txt")
        path.write_text(text, "utf-8")
        found = (process([*KEYGIST, job, str(path)], runs=3) for job in ("summarize", "keywords"))
        print(
            f"| {name}",
            *(f"{s:.2f} s, {mb:.0f} MB" for s, mb in found),
            sep=" | ",
            end=" |\n",
            flush=True,
        )
    ratios = []
    for job in (keygist.summarize, keygist.keywords):
        small, large = (
            min(seconds(lambda j=job, n=name: j(inputs[n])) for _ in range(3))
            for name in ("100,000 words", "1,000,000 words")
        )
        ratios.append(f"{large / small:.1f}x")
    print("| In Python, 1,000,000 words against 100,000", *ratios, sep=" | ", end=" |\n")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    long_text = "\n\n".join(texts(folder, "longdocs-en"))
    peers(folder, long_text)
    with tempfile.TemporaryDirectory() as directory:
        commands(folder, long_text, Path(directory))
