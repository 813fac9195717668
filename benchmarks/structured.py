"""Train and score `table2text` and `graph2seq`, with their ablations. It can be resumed.

Usage: python benchmarks/structured.py DATA RUNS [NAME...] [--split dev]

The runs are listed in structured.toml. Their models and figures are kept in RUNS.
"""

from common import read_set
from plans import Plan, main
from structured_measures import measure_comments, measure_descriptions


def measure(plan: Plan, name: str, split: str) -> dict[str, str]:
    model, rows, run = plan.model(name), plan.rows(name, split), plan.run(name)
    if run["architecture"] == "table2text":
        return measure_descriptions(model, rows, slots=run["data"] == "e2e")
    elsewhere = [row["text"] for row in read_set(plan.data, "news-zh", "dev")]
    return measure_comments(model, rows, elsewhere)


if __name__ == "__main__":
    main(__file__, __doc__, measure)
