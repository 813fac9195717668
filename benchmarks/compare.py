"""Train a list of configurations on an equal budget, and write their tables. It can be resumed.

Usage: python benchmarks/compare.py DATA RUNS [NAME...] [--plan FILE.toml] [--split dev]

Each run's model, scores and timings are kept in RUNS, and are not made again. The tables go to
RUNS/tables.md. Keep the machine quiet for the timings, which come last.
"""

import argparse
import json
import tomllib
from collections.abc import Callable
from pathlib import Path

from common import jsonl, kept, read_set
from compare_measures import decoding_speed, measure_quality, training_speed
from compare_tables import tables

import keygist
from keygist.runtime.folder import Blueprint, read_weights, replacing
from keygist.training.export import export_model
from keygist.training.run import train
from keygist.training.settings import changed, make_config

NOT_SETTINGS = {"architecture", "examples", "tune", "of", "like", "data", "gold"}


class Comparison:
    def __init__(self, plan: dict, data: Path, folder: Path) -> None:
        self.data, self.folder, self.defaults = data, folder, plan["defaults"]
        self.listed = {
            name: run for table in plan["tables"].values() for name, run in table.items()
        }

    def run(self, name: str) -> dict:
        run = self.listed[name]
        if "like" in run:
            return self.run(run["like"]) | run
        return {"data": self.run(run["of"])["data"] if "of" in run else "news-zh"} | run

    def rows(self, name: str, split: str) -> Path:
        path = self.folder / "data" / f"{self.run(name)['data']}-{split}.jsonl"
        return kept(path, lambda: jsonl(read_set(self.data, self.run(name)["data"], split)))

    def model(self, name: str) -> Path:
        """Made if it is missing, after any run that it starts from."""
        out, run = self.folder / name, self.run(name)
        if out.exists():
            return out
        settings = {key: value for key, value in run.items() if key not in NOT_SETTINGS}
        source = self.model(run.get("of") or run["tune"]) if run.keys() & {"of", "tune"} else None
        base = Blueprint.read(source) if source else None
        print(f"== {name}", flush=True)
        if "of" in run:
            with replacing(out, self.folder) as new:
                blueprint = base._replace(config=changed(base.config, settings))
                export_model(blueprint, read_weights(source), new)
            return out
        architecture = base.config.architecture if base else run["architecture"]
        settings = settings if base else self.defaults | settings
        size = make_config(architecture, "zh", base and base.config, settings).training.batch_size
        return train(
            architecture,
            self.rows(name, "train"),
            self.rows(name, "dev"),
            out,
            steps=run["examples"] // size,
            start_from=source,
            settings=settings,
            cache=self.folder / "cache",
            threads=2,
        )

    def figures(self, name: str, kind: str, measure: Callable[[], dict]) -> dict:
        path = self.folder / "figures" / f"{name}.{kind}.json"
        return json.loads(kept(path, lambda: json.dumps(measure())).read_text("utf-8"))

    def quality(self, name: str, split: str) -> dict:
        model, rows, gold = self.model(name), self.rows(name, split), "gold" in self.run(name)
        return self.figures(name, split, lambda: measure_quality(model, rows, gold))

    def speed(self, name: str) -> dict:
        model, rows = self.model(name), self.rows(name, "dev")
        measures = {"decoding": decoding_speed}
        measures |= {} if "of" in self.run(name) else {"training": training_speed}
        return self.figures(name, "speed", lambda: {k: f(model, rows) for k, f in measures.items()})

    def example(self, name: str, text: str) -> str:
        return str(keygist.headline(text, model=self.model(name), raw=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("names", nargs="*", help="only these runs")
    parser.add_argument("--plan", type=Path, default=Path(__file__).with_suffix(".toml"))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    given = parser.parse_intermixed_args()
    plan = tomllib.loads(given.plan.read_text("utf-8"))
    comparison = Comparison(plan, given.data, given.runs)
    names = given.names or list(comparison.listed)
    if unknown := set(names) - set(comparison.listed):
        parser.error(f"{given.plan} has no run named {', '.join(sorted(unknown))}")
    quality = {name: comparison.quality(name, given.split) for name in names}
    figures = {name: quality[name] | comparison.speed(name) for name in names}
    example = plan.get("example", {"runs": []})
    for name in set(example["runs"]) & set(names):
        figures[name]["example"] = comparison.example(name, example["text"])
    text = tables(plan, figures)
    (given.runs / "tables.md").write_text(text, "utf-8")
    print(text)


if __name__ == "__main__":
    main()
