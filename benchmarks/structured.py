"""Train and score `table2text` and `graph2seq`, with their ablations. It can be resumed.

Usage: python benchmarks/structured.py DATA RUNS [NAME...] [--split dev]

The runs are listed in structured.toml. Their models and figures are kept in RUNS.
"""

import argparse
import json
import tomllib
from functools import partial
from pathlib import Path

from common import jsonl, kept, markdown, read_set
from structured_measures import measure_comments, measure_descriptions

from keygist.training.run import train
from keygist.training.settings import read_overrides

PLAN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
RUNS = {name: run for table in PLAN.values() for name, run in table.items()}
RECIPES = Path(__file__).parent.parent / "recipes"


def resolved(name: str) -> dict:
    run = dict(RUNS[name])
    return resolved(run.pop("like")) | run if "like" in run else run


def rows_file(data: Path, folder: Path, name: str, split: str) -> Path:
    return kept(folder / f"data/{name}-{split}.jsonl", lambda: jsonl(read_set(data, name, split)))


def figures(data: Path, folder: Path, name: str, split: str) -> str:
    settings = resolved(name)
    rows = partial(rows_file, data, folder, source := settings.pop("data"))
    epochs, recipe = settings.pop("epochs"), settings.pop("recipe", None)
    if not (folder / name).exists():
        train(
            "graph2seq" if source == "comments-zh" else "table2text",
            rows("train"),
            rows("dev"),
            folder / name,
            epochs=epochs,
            settings=read_overrides(recipe and RECIPES / recipe, []) | settings,
            cache=folder / "cache",
            threads=2,
        )
    if source == "comments-zh":
        elsewhere = [row["text"] for row in read_set(data, "news-zh", "dev")]
        return json.dumps(measure_comments(folder / name, rows(split), elsewhere))
    return json.dumps(measure_descriptions(folder / name, rows(split), slots=source == "e2e"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("names", nargs="*", help="only these runs")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    given = parser.parse_intermixed_args()
    if unknown := set(given.names) - set(RUNS):
        parser.error(f"no run is named {', '.join(sorted(unknown))}")
    for title, table in PLAN.items():
        found = {}
        for name in (name for name in table if name in (given.names or RUNS)):
            path = given.runs / "figures" / f"{name}.{given.split}.json"
            make = partial(figures, given.data, given.runs, name, given.split)
            found[name] = json.loads(kept(path, make).read_text("utf-8"))
        if found:
            columns = list({column: None for cells in found.values() for column in cells})
            rows = [[f"`{n}`", *(cells.get(c, "") for c in columns)] for n, cells in found.items()]
            print(f"## {title}\n\n{markdown(['Run', *columns], rows)}", flush=True)


if __name__ == "__main__":
    main()
