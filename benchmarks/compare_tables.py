"""compare.py's figures as Markdown."""

import numpy as np
from common import markdown

from keygist.metrics.report import summarise

COLUMNS = [
    *(
        "Run",
        "ROUGE-1 / 2 / L",
        "ROUGE-1 interval",
        "ROUGE-2 interval",
        "With safeguards",
        "Perplexity",
    ),
    *("Repeated 1- / 2- / 3-grams, %", "With an unknown word", "Parameters"),
    *("Training, examples/s", "Decoding, documents/s"),
]


def tables(plan: dict, figures: dict[str, dict]) -> str:
    parts = []
    for title, runs in plan["tables"].items():
        if rows := [row(name, figures[name]) for name in runs if name in figures]:
            parts.append(f"## {title}\n\n{markdown(COLUMNS, rows)}")
    rows = [
        [f"`{new}`", f"`{old}`", *difference(figures[new], figures[old])]
        for old, rivals in plan.get("against", {}).items()
        for new in rivals
        if {old, new} <= figures.keys()
    ]
    columns = ["Run", "Against", "ROUGE-1", "ROUGE-2", "Repeated bigrams, %"]
    parts.append(f"## differences, with paired intervals\n\n{markdown(columns, rows)}")
    rows = [
        [f"`{name}`", found["example"]] for name, found in figures.items() if "example" in found
    ]
    return "\n".join([*parts, f"## example\n\n{markdown(['Run', 'Output'], rows)}"])


def row(name: str, found: dict) -> list[str]:
    return [
        f"`{name}`",
        " / ".join(f"{found[key]:.1f}" for key in ("rouge1", "rouge2", "rougeL")),
        *("{:.1f}-{:.1f}".format(*found["intervals"][key]) for key in ("rouge1", "rouge2")),
        "{rouge1:.1f} / {rouge2:.1f}".format(**found["guarded"]),
        f"{found['perplexity']:.1f}" if found["perplexity"] else "",
        " / ".join(f"{100 * share:.1f}" for share in found["repeated"]),
        f"{found['unknown']:.1%}",
        f"{found['parameters'] / 1e6:.2f}M",
        f"{found['training']:.0f}" if "training" in found else "",
        f"{found['decoding']:.0f}",
    ]


def difference(new: dict, old: dict) -> list[str]:
    """The rows are the same for both, so the bootstrap is of each row's own difference."""
    names = ("rouge1", "rouge2", "repeated")
    gains = summarise(names, np.subtract(new["by_row"], old["by_row"]), {}, seed=0)
    return ["{:+.1f} ({:+.1f} to {:+.1f})".format(gains[n], *gains["intervals"][n]) for n in names]
