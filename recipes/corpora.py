"""Turn a full corpus, as it is distributed, into train.jsonl, dev.jsonl and test.jsonl.

Usage: python recipes/corpora.py gigaword|lcsts|cnndm FOLDER OUT

FOLDER is searched at any depth; docs/corpora.md lists the files that each corpus needs.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import keygist
from keygist.io.fields import located
from keygist.io.reader import Reader

Splits = dict[str, Iterator[dict]]


def find(folder: Path, pattern: str) -> Path:
    if not (found := sorted(folder.glob(f"**/{pattern}"))):
        raise keygist.KeygistError(f"{folder} has no {pattern}")
    return found[0]


def gigaword(folder: Path) -> Splits:
    """The training files write a rare word as <unk>, and the test files as UNK."""

    def pairs(*paths: Path) -> Iterator[dict]:
        for row in Reader().labelled(paths):
            fields = located(row, dict)
            yield {name: fields[name].replace("<unk>", "UNK") for name in ("text", "summary")}

    patterns = {
        "train": ("train.article.txt*", "train.title.txt*"),
        "dev": ("valid.article.filter.txt*", "valid.title.filter.txt*"),
        "test": ("Giga/input.txt", "Giga/task1_ref0.txt"),
    }
    return {split: pairs(*(find(folder, p) for p in both)) for split, both in patterns.items()}


def lcsts(folder: Path) -> Splits:
    """Part II was sampled from Part I, and texts recur, so no rated text stays in training."""
    first, *others = (find(folder, f"PART_{part}.txt*") for part in ("I", "II", "III"))
    second, third = (list(keygist.read(path, format="lcsts")) for path in others)
    rated = {row["text"] for row in second + third}
    return {
        "train": (row for row in keygist.read(first, format="lcsts") if row["text"] not in rated),
        "dev": (row for row in second if row.get("score", 3) >= 3),
        "test": (row for row in third if row["score"] >= 3),
    }


def cnndm(folder: Path) -> Splits:
    """A story's file is named by the SHA-1 of its address, and lists of addresses split them."""
    stories = {path.stem: path for path in folder.glob("**/*.story")}

    def listed(addresses: Path) -> Iterator[dict]:
        for address in addresses.read_text("utf-8").split():
            name = hashlib.sha1(address.encode()).hexdigest()
            if name not in stories:
                raise keygist.KeygistError(f"{folder} has no {name}.story, for {address}")
            yield next(keygist.read(stories[name], encoding="utf-8")) | {"id": name}

    names = {"train": "all_train.txt", "dev": "all_val.txt", "test": "all_test.txt"}
    return {split: listed(find(folder, name)) for split, name in names.items()}


def write(splits: Splits, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for split, rows in splits.items():
        counts, partial = [0, 0], out / f"{split}.partial"
        with partial.open("w", encoding="utf-8") as file:
            for row in rows:
                # A test set stays whole, so that its scores can be compared.
                empty = split != "test" and not all(
                    row.get(k, "").strip() for k in ("text", "summary")
                )
                counts[empty] += 1
                if not empty:
                    file.write(json.dumps(row, ensure_ascii=False) + "\n")
        partial.replace(out / f"{split}.jsonl")
        print(f"{split}: {counts[0]:,} pairs; {counts[1]:,} with an empty side left out")


if __name__ == "__main__":
    corpora = {corpus.__name__: corpus for corpus in (gigaword, lcsts, cnndm)}
    if len(sys.argv) != 4 or sys.argv[1] not in corpora:
        sys.exit(__doc__)
    try:
        write(corpora[sys.argv[1]](Path(sys.argv[2])), Path(sys.argv[3]))
    except (keygist.KeygistError, OSError) as error:
        sys.exit(str(error))
