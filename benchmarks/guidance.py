"""Whether the bundled models obey guidance, through `keygist headline`, on 1,000 rows a language.

Usage: python benchmarks/guidance.py DATA [dev|test] [zh|en]...
"""

import random
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

from common import headlines, read_set

import keygist
from keygist.text.script import fold
from keygist.text.stopwords import is_content
from keygist.text.words import iter_words

ROWS = 1000
SETS = {"zh": ["news-zh", "lcsts"], "en": ["news-en"]}
TIGHT = {"zh": 14, "en": 45}
Figures = Iterator[tuple[str, str]]


def content_words(text: str) -> list[str]:
    words = [word for word in iter_words(fold(text)) if is_content(word) and len(word.text) > 1]
    return list(dict.fromkeys(text[word.start : word.end] for word in words))


def has(text: str, word: str) -> bool:
    """Written apart from the product's own matching, so as to check it."""
    before = "(?<![a-z0-9])" if word[0].isascii() else ""
    after = "(?![a-z0-9])" if word[-1].isascii() else ""
    return re.search(before + re.escape(word) + after, text, re.IGNORECASE) is not None


def share(flags: list[bool]) -> str:
    return f"{mean(flags):.1%} of {len(flags)}"


class Trial:
    def __init__(self, rows: list[dict]) -> None:
        self.rows, self.random = rows, random.Random(0)
        self.results = headlines(rows)
        self.plain = [result["output"] for result in self.results]

    def run(
        self, field: str, choices: Callable[[dict, str], list[str]], most: int = 1
    ) -> list[tuple]:
        """(row, plain headline, words, guided headline) for each row that has a word to draw."""
        cases = [
            (row, plain, self.random.sample(found, min(len(found), self.random.randint(1, most))))
            for row, plain in zip(self.rows, self.plain, strict=True)
            if (found := choices(row, plain))
        ]
        results = headlines([{"text": row["text"], field: words} for row, _, words in cases])
        return [(*case, result["output"]) for case, result in zip(cases, results, strict=True)]


def shared_words(row: dict, _: str = "") -> list[str]:
    return [word for word in content_words(row["summary"]) if has(row["text"], word)]


def left_out(row: dict, plain: str) -> list[str]:
    return [word for word in shared_words(row) if not has(plain, word)]


def stuck_on(plain: str, words: list[str], output: str) -> bool:
    plain, word, output = (re.sub(r"\W", "", text.lower()) for text in (plain, words[0], output))
    return output in (plain + word, word + plain)


def phrases(trial: Trial) -> Figures:
    cases = trial.run("require", lambda row, _: content_words(row["text"]), most=2)
    met = [all(has(output, word) for word in words) for _, _, words, output in cases]
    yield "`require`, 1 or 2 random source words: met", share(met)
    cases = trial.run("avoid", lambda _, plain: content_words(plain), most=2)
    met = [not any(has(output, word) for word in words) for _, _, words, output in cases]
    yield "`avoid`, 1 or 2 words of the plain headline: met", share(met)

    rows, plain, _, guided = zip(*trial.run("require", shared_words), strict=True)
    before, after = (
        keygist.score(each, [r["summary"] for r in rows])["rouge2"] for each in (plain, guided)
    )
    yield "`require`, a word of the reference: ROUGE-2", f"{before:.1f} to {after:.1f}"
    stuck = [stuck_on(*case[1:]) for case in trial.run("require", left_out)]
    yield "`require`, one that was left out: merely stuck on an end", share(stuck)

    def unrelated(row: dict, _: str) -> list[str]:
        other = trial.random.choice(trial.rows)
        return [word for word in content_words(other["summary"]) if not has(row["text"], word)]

    for name, choices in {
        "a reference word that was left out": left_out,
        "an unrelated word": unrelated,
    }.items():
        seen = [has(output, words[0]) for _, _, words, output in trial.run("focus", choices)]
        yield f"`focus`, {name}: appears", share(seen)


def limits(trial: Trial, chars: int) -> Figures:
    results = headlines(trial.rows, "--chars", str(chars))
    yield (
        "`--chars` 14 (zh), 45 (en): within it",
        share([len(r["output"]) <= chars for r in results]),
    )
    yield "The same: cut or fell back", share([r["cut"] or r["fallback"] for r in results])
    references = [row["summary"] for row in trial.rows]
    written, clipped = [r["output"] for r in results], [text[:chars] for text in trial.plain]
    ours, theirs = (keygist.score(each, references)["rouge1"] for each in (written, clipped))
    yield (
        "The same: ROUGE-1, against clipping the plain headline",
        f"{ours:.1f} against {theirs:.1f}",
    )


def faults(trial: Trial) -> Figures:
    digits = re.compile(r"\d+(?:[.,]\d+)*")
    new = []
    for row, output in zip(trial.rows, trial.plain, strict=True):
        new.append(not set(digits.findall(output)) <= set(digits.findall(row["text"])))
        if new[-1]:  # to be read: most are `three` written as `3`
            print(f"{output}\n    {row['text'][:600]!r}", file=sys.stderr)
    yield "Digits not written so in the source (listed on stderr)", share(new)
    loop = re.compile(r"<unk>|(\D.+?)\1\1")
    yield "Unknown marker or loop", share([bool(loop.search(output)) for output in trial.plain])

    order = trial.random.sample(range(len(trial.rows)), len(trial.rows))
    shuffled = dict(zip(order, headlines([trial.rows[index] for index in order]), strict=True))
    same = [
        output == shuffled[index]["output"] == keygist.headline(row).output
        for index, (row, output) in enumerate(zip(trial.rows, trial.plain, strict=True))
    ]
    yield "The same text alone, batched and shuffled", share(same)


def main(data: Path, split: str = "test", *languages: str) -> None:
    columns = {}
    for language in languages or SETS:
        rows = [row for name in SETS[language] for row in read_set(data, name, split)]
        trial = Trial(random.Random(0).sample(rows, ROWS))
        columns[language] = dict([*phrases(trial), *limits(trial, TIGHT[language]), *faults(trial)])
    print("| Check", *columns, sep=" | ", end=" |\n" + "|---" * (len(columns) + 1) + "|\n")
    for check in next(iter(columns.values())):
        print(f"| {check}", *(column[check] for column in columns.values()), sep=" | ", end=" |\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
