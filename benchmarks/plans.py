"""Trains and measures the runs of a plan, and prints its tables. It can be resumed.

A plan is a TOML file of tables of runs. A run has its `architecture`, its `data`, its `epochs` or
`steps`, perhaps a `recipe` from recipes/ and a run to start `from`, and settings of `train`.
`like` takes over another run's keys, and `against` names the run that it is compared with.
"""

import argparse
import json
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import jsonl, kept, markdown, read_set

from keygist.training.run import train
from keygist.training.settings import read_overrides

RECIPES = Path(__file__).parent.parent / "recipes"
NOT_SETTINGS = {"architecture", "data", "epochs", "steps", "recipe", "from", "like", "against"}


class Plan:
    def __init__(self, path: Path, data: Path, folder: Path, device: str) -> None:
        self.device = device
        self.tables, self.data, self.folder = tomllib.loads(path.read_text("utf-8")), data, folder
        self.runs = {name: run for table in self.tables.values() for name, run in table.items()}

    def run(self, name: str) -> dict:
        run = self.runs[name]
        return self.run(run["like"]) | {"against": None} | run if "like" in run else run

    def rows(self, name: str, split: str) -> Path:
        source = self.run(name)["data"]
        path = self.folder / f"data/{source}-{split}.jsonl"
        return kept(path, lambda: jsonl(read_set(self.data, source, split)))

    def model(self, name: str) -> Path:
        run, out = self.run(name), self.folder / name
        if out.exists():
            return out
        entities = self.data / run["data"] / "entities.jsonl.xz"
        recipe = read_overrides(RECIPES / run["recipe"] if "recipe" in run else None, [])
        return train(
            run["architecture"],
            self.rows(name, "train"),
            self.rows(name, "dev"),
            out,
            epochs=None if "steps" in run else run["epochs"],
            steps=run.get("steps"),
            start_from=self.model(run["from"]) if "from" in run else None,
            entities=entities if entities.exists() else None,
            settings=recipe | {key: run[key] for key in run if key not in NOT_SETTINGS},
            cache=self.folder / "cache",
            threads=2,
            device=self.device,
        )


def main(script: str, usage: str, measure: Callable[[Plan, str, str], dict[str, str]]) -> None:
    """The plan stands beside `script`. `measure` is given it, a run's name and a split."""
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("names", nargs="*", help="only these runs")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="for training")
    given = parser.parse_intermixed_args()
    plan = Plan(Path(script).with_suffix(".toml"), given.data, given.runs, given.device)
    if unknown := set(given.names) - set(plan.runs):
        parser.error(f"no run is named {', '.join(sorted(unknown))}")

    def figures(name: str) -> str:
        return json.dumps(measure(plan, name, given.split))

    for title, table in plan.tables.items():
        found = {}
        for name in (name for name in table if name in (given.names or table)):
            path = given.runs / "figures" / f"{name}.{given.split}.json"
            found[name] = json.loads(kept(path, partial(figures, name)).read_text("utf-8"))
        if found:
            columns = list({column: None for cells in found.values() for column in cells})
            rows = [[f"`{n}`", *(cells.get(c, "") for c in columns)] for n, cells in found.items()]
            print(f"## {title}\n\n{markdown(['Run', *columns], rows)}", flush=True)
