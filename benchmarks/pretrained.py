"""Quality of bart-large-cnn under keygist, beside its peers, on NEWTS.

    python benchmarks/pretrained.py DATA WORK [--run NAME... [--seconds N]]

Outputs are kept in WORK as they come, so a run can be stopped and started again. The report covers
whatever is there. Needs `pip install ctranslate2`.
"""

import argparse
import json
import random
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pretrained_systems as systems
from common import jsonl, markdown, read_set

import keygist
from keygist.features.passage import read_passage
from keygist.metrics.report import pair_scores, summarise
from keygist.search.grounding import Grounding
from keygist.text.words import comparable, find_phrase

SLOW_ROWS, GUIDED_ROWS = 40, 100


def has(text: str, phrase: str) -> bool:
    return find_phrase(comparable(text), comparable(phrase)) >= 0


class Runs:
    def __init__(self, rows: list[dict], work: Path) -> None:
        self.rows, self.work = rows, work
        ours = cache(lambda: systems.ours(1))
        self.plans: dict[str, tuple[Callable[[], list[dict]], Callable[[], systems.System]]] = {
            "ctranslate2-4": (lambda: rows, lambda: systems.ctranslate2(work, 1, beam=4)),
            "ctranslate2-1": (lambda: rows, lambda: systems.ctranslate2(work, 1, beam=1)),
            "transformers": (self._slow, lambda: systems.transformers(1)),
            "float32": (self._slow, lambda: systems.ours(1, "float32", raw=True)),
            "default": (lambda: rows, ours),
            "focus": (self._focused, ours),
            "require": (lambda: self._phrased("require"), ours),
            "avoid": (lambda: self._phrased("avoid"), ours),
        }

    def results(self, name: str) -> list[dict]:
        path = self.work / f"{name}.jsonl"
        return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []

    def run(self, name: str, deadline: float) -> bool:
        """Whether it is complete."""
        inputs, make = self.plans[name]
        if left := inputs()[len(self.results(name)) :]:
            system = make()
            for row in left:
                if time.monotonic() > deadline:
                    return False
                guidance = {key: row[key] for key in ("require", "avoid") if key in row}
                with (self.work / f"{name}.jsonl").open("a", encoding="utf-8") as file:
                    file.write(jsonl([system([row])[0] | guidance]))
        return True

    def _slow(self) -> list[dict]:
        return systems.truncated(self.rows[:SLOW_ROWS])

    def _focused(self) -> list[dict]:
        return [row | {"focus": words} for row in self.rows for words in row["topic_keywords"]]

    def _phrased(self, kind: str) -> list[dict]:
        """One or two of the article's 20 best keywords, each of which changes the summary."""
        rng, rows = random.Random(0), []
        for row, plain in zip(self.rows[:GUIDED_ROWS], self.results("default"), strict=False):
            phrases = map(str, keygist.keywords(row["text"], top=20).output)
            fit = [each for each in phrases if has(plain["output"], each) == (kind == "avoid")]
            rows.append(row | {kind: rng.sample(fit, min(len(fit), rng.choice([1, 2])))})
        return [row for row in rows if row[kind]]


def rouge(results: list[dict], references: list[str]) -> np.ndarray:
    """[pairs, 2]: ROUGE-1 and -2."""
    outputs = [result["output"] for result in results]
    return 100 * pair_scores(outputs, [[each] for each in references[: len(outputs)]])[:, :2, 2]


def shown(scores: np.ndarray) -> str:
    return "{:.1f} / {:.1f}".format(*scores.mean(0))


def gain(scores: np.ndarray, others: np.ndarray) -> str:
    """With a 95% interval, by a bootstrap over the articles."""
    count = min(len(scores), len(others))
    report = summarise("12", scores[:count] - others[:count], {}, seed=0)
    parts = (
        "{:+.1f} ({:+.1f} to {:+.1f})".format(report[n], *report["intervals"][n]) for n in "12"
    )
    return " / ".join(parts)


def by_article(results: list[dict], rows: list[dict], swap: bool = False) -> np.ndarray:
    """Two results an article, scored on its two references, and averaged."""
    references = [each for row in rows for each in row["summaries"][:: -1 if swap else 1]]
    return rouge(results[: len(results) // 2 * 2], references).reshape(-1, 2, 2).mean(1)


def ungrounded(results: list[dict], rows: list[dict]) -> int:
    _, vocabulary, tokenizer = keygist.load("headline-en").blueprint
    passages = (read_passage(row["text"], tokenizer, 10**6) for row in rows)
    pairs = zip(results, passages, strict=False)
    return sum(bool(Grounding(p, vocabulary).unsupported(r["output"])) for r, p in pairs)


def report(runs: Runs) -> None:
    found, rows = {name: runs.results(name) for name in runs.plans}, runs.rows
    plain = {
        name: by_article([each for each in found[name] for _ in range(2)], rows)
        for name in ("ctranslate2-4", "ctranslate2-1", "default")
        if found[name] and found["ctranslate2-4"]
    }
    table = [
        [
            f"{name}, {len(scores)} articles",
            shown(scores),
            gain(scores, plain["ctranslate2-4"]),
            f"{np.mean([len(each['output'].split()) for each in found[name]]):.0f}",
            str(ungrounded(found[name], rows)),
        ]
        for name, scores in plain.items()
    ]
    print(markdown(["", "ROUGE-1 / 2", "Against beam 4", "Words", "Ungrounded"], table))
    pairs = list(zip(found["float32"], found["transformers"], strict=False))
    print(f"float32: {sum(a['output'] == b['output'] for a, b in pairs)} of {len(pairs)} the same")
    if found["focus"]:
        own, other = (by_article(found["focus"], rows, swap) for swap in (False, True))
        print(f"focus, {len(own)} articles: own {shown(own)}, other {shown(other)}")
        print(f"  against other {gain(own, other)}; against none {gain(own, plain['default'])}")
    for kind in ("require", "avoid"):
        cases = [(each["output"], phrase) for each in found[kind] for phrase in each[kind]]
        obeyed = sum(has(*case) == (kind == "require") for case in cases)
        last = sum(comparable(text).rstrip(".!?'\" )").endswith(comparable(p)) for text, p in cases)
        print(f"{kind}: {obeyed} of {len(cases)} phrases obeyed, {last} as the last words")
    for name in ("default", "focus", "require", "avoid"):
        flags = {f: sum(each[f] for each in found[name]) for f in ("condensed", "cut", "fallback")}
        print(f"{name}: {len(found[name])} outputs, {flags}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--run", nargs="*", help="default: all; none only reports")
    parser.add_argument("--seconds", type=float, default=np.inf, help="then stop, with status 3")
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    runs = Runs(read_set(arguments.data, "news-newts-en", arguments.split), arguments.work)
    deadline = time.monotonic() + arguments.seconds
    for name in runs.plans if arguments.run is None else arguments.run:
        if not runs.run(name, deadline):
            sys.exit(3)
    if not arguments.run:
        report(runs)


if __name__ == "__main__":
    main()
