"""Quality of the bundled summary and keyword models with default settings.

Usage: python benchmarks/extraction.py DATA [dev|test]
"""

import sys
from collections import Counter
from pathlib import Path

from common import read_set
from quality import evaluate, scores

import keygist
from keygist.text.sentences import split_sentences

SUMMARIES = [
    ("summary-en", "longdocs-en", "--words=200"),
    ("summary-en", "news-cnndm-en", "--sentences=3"),
    ("summary-zh", "news-zh", "--sentences=1"),
    ("summary-zh", "lcsts", "--sentences=1"),
]
KEYWORDS = [
    *(("keywords-en", "keywords-en", s, 10) for s in ("inspec", "duc2001", "semeval2017", "kdd")),
    ("keywords-en", "longdocs-en", None, 10),
    ("keywords-zh", "titles-zh", None, 5),
    ("keywords-zh", "keywords-zh", None, 5),
]


def interval(report: dict, name: str) -> str:
    return "{:.1f}-{:.1f}".format(*report["intervals"][name])


def summaries(data: Path, split: str) -> None:
    print("| Set | Rows | Limit | ROUGE-1 / 2 / L | ROUGE-1 interval | `--compress` | Lead |")
    print("|---" * 7 + "|")
    for model, name, limit in SUMMARIES:
        rows = read_set(data, name, split)
        ours, short = evaluate(model, rows, limit), evaluate(model, rows, limit, "--compress")
        cells = len(rows), f"`{limit}`", scores(ours), interval(ours, "rouge1"), scores(short)
        print(f"| `{name}`", *cells, scores(ours["baseline"]) + " |", sep=" | ", flush=True)


def focus(data: Path, split: str) -> None:
    """Each article has two references, each written for one topic."""
    rows = read_set(data, "news-newts-en", split)
    references = [summary for row in rows for summary in row["summaries"]]
    print("\n| Focus | ROUGE-1 / 2 / L |\n|---|---|")
    for name, order in {"None": None, "Its topic": (0, 1), "The other topic": (1, 0)}.items():
        asked = [
            {"text": row["text"], "focus": order and row["topic_keywords"][order[side]]}
            for row in rows
            for side in (0, 1)
        ]
        report = keygist.score(keygist.summarize(asked, sentences=3), references)
        print(f"| {name} | {scores(report)} |", flush=True)


def compression(data: Path, split: str) -> None:
    """Of the words that `--compress` deletes, how many did the references delete too?"""
    rows = [
        r for r in read_set(data, "compression-en", split) if len(split_sentences(r["text"])) == 1
    ]
    totals: Counter[str] = Counter()
    for row, result in zip(rows, keygist.summarize(rows, compress=True), strict=True):
        source, ours, theirs = (
            Counter(filter(str.isalnum, text.lower().split()))
            for text in (row["text"], str(result), row["summaries"][0])
        )
        gone, should = source - ours, source - theirs
        totals.update(
            all=source.total(),
            gone=gone.total(),
            should=should.total(),
            both=(gone & should).total(),
        )
    print(
        f"\n--compress on {len(rows)} sentences deletes {totals['gone'] / totals['all']:.0%} "
        f"of the words, the references {totals['should'] / totals['all']:.0%}; "
        f"{totals['both'] / totals['gone']:.0%} of ours are among theirs"
    )


def condensing(data: Path, split: str) -> None:
    """The bundled headline models on whole articles: their opening against their best sentences."""
    from keygist.runtime.condensing import condense
    from keygist.search.guidance import Guidance
    from keygist.text.document import Document

    print("\n| Set | Opening | Condensed |\n|---|---|---|")
    for model, name, field in [
        ("headline-zh", "news-zh", "summary"),
        ("headline-en", "news-bbc-en", "title"),
    ]:
        rows, settings = read_set(data, name, split), keygist.load(model).blueprint.config.text
        whole = [row["text"] for row in rows]
        short = [condense(Document(text), Guidance(), settings).text for text in whole]
        references = [row[field] for row in rows]
        found = (
            keygist.score(keygist.headline(t, model=model), references) for t in (whole, short)
        )
        print(f"| `{name}`", *map(scores, found), sep=" | ", end=" |\n", flush=True)


def keywords(data: Path, split: str) -> None:
    print("\n| Set | Rows | Top | F1 | Interval | `--method textrank` |\n" + "|---" * 6 + "|")
    for model, name, source, top in KEYWORDS:
        rows = [row for row in read_set(data, name, split) if source in (None, row.get("source"))]
        rows = [row for row in rows if row.get("keywords")]
        ours = evaluate(model, rows, f"--top={top}")
        cells = len(rows), top, f"{ours['f1']:.1f}", interval(ours, "f1")
        print(
            f"| `{source or name}`",
            *cells,
            f"{ours['baseline']['f1']:.1f} |",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    folder, chosen = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "test"
    for part in (summaries, focus, compression, keywords):
        part(folder, chosen)
    condensing(folder, "dev")  # it settles a default
