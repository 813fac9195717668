"""`keygist explain`."""

import json
from argparse import Namespace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keygist.cli import arguments as shared
from keygist.errors import KeygistError

if TYPE_CHECKING:
    from keygist.explanation import Explanation

_SHOWN, _FAINTEST = 3, 0.05  # source tokens in a line of the table, and their least weight


def register(commands: Any) -> None:
    meaning = "show the attention, gate and copy weights behind one headline"
    parser = commands.add_parser("explain", help=meaning, description=meaning)
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="default: standard input"
    )
    parser.add_argument("--row", type=int, metavar="N", help="which row of a file of several")
    parser.add_argument("--model", metavar="NAME|DIR", help="default: bundled, by the language")
    parser.add_argument(
        "--given", type=shared.phrase, metavar="TEXT", help="explain this, not the model's output"
    )
    parser.add_argument("--json", action="store_true", help="print all the weights")
    parser.add_argument("-o", "--output", metavar="OUT.svg", help="draw the heat map")
    shared.add_guidance(parser)
    shared.add_generation(parser)
    shared.add_input(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from keygist.io.heat_map import heat_map
    from keygist.io.reader import Reader
    from keygist.io.results import replacing_file
    from keygist.jobs.explain import explain_row
    from keygist.jobs.options import make_options

    if arguments.output and Path(arguments.output).suffix.lower() != ".svg":
        raise KeygistError(f"{arguments.output}: the heat map is written as .svg")
    if arguments.row is not None and arguments.row < 1:
        raise KeygistError("--row counts from 1")
    reading: dict[str, Any] = shared.input_options(arguments) | {"summary_field": None}
    first = (arguments.row or 1) - 1
    rows = list(islice(Reader(**reading).rows(arguments.file), first, first + 2))
    if not rows:
        raise KeygistError(f"{arguments.file} has no row {first + 1}")
    if rows[1:] and not arguments.row:
        raise KeygistError(f"{arguments.file} has several rows: choose one with --row")
    options = make_options("explain", shared.job_options(arguments))
    explanation = explain_row(rows[0], arguments.given, options)
    if arguments.output:
        with replacing_file(Path(arguments.output), [arguments.file]) as path:
            path.write_text(heat_map(explanation), "utf-8")
    print(
        json.dumps(explanation.to_dict(), ensure_ascii=False)
        if arguments.json
        else _table(explanation)
    )
    return 0


def _table(explanation: "Explanation") -> str:
    lines = [explanation.output, "", "token\tchance\tcopying\tattends to"]
    for step, (token, weights) in enumerate(
        zip(explanation.tokens, explanation.attention, strict=True)
    ):
        best = sorted(range(len(weights)), key=lambda index: -weights[index])[:_SHOWN]
        attended = [
            f"{explanation.source[i].text} {weights[i]:.2f}"
            for i in best
            if weights[i] >= _FAINTEST
        ]
        copying = f"{sum(explanation.copy[step]):.2f}" if explanation.copy else "-"
        lines.append(
            f"{token}\t{explanation.probability[step]:.2f}\t{copying}\t{', '.join(attended)}"
        )
    return "\n".join(lines)
