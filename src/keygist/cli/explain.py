"""`keygist explain`."""

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from keygist.cli import arguments as shared
from keygist.cli import single

if TYPE_CHECKING:
    from keygist.explanation import Explanation

_SHOWN, _FAINTEST = 3, 0.05  # source tokens in a line of the table, and their least weight


def register(commands: Any) -> None:
    meaning = "show the attention, gate and copy weights behind one headline"
    parser = single.add_command(commands, "explain", meaning, "the heat map")
    parser.add_argument("--model", metavar="NAME|DIR", help="default: bundled, by the language")
    parser.add_argument(
        "--given", type=shared.phrase, metavar="TEXT", help="explain this, not the model's output"
    )
    parser.add_argument("--json", action="store_true", help="print all the weights")
    shared.add_guidance(parser)
    shared.add_generation(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from keygist.io.heat_map import heat_map
    from keygist.jobs.explain import explain_row
    from keygist.jobs.options import make_options

    options = make_options("explain", shared.job_options(arguments))
    explanation = explain_row(single.read_row(arguments), arguments.given, options)
    single.save_picture(arguments, lambda: heat_map(explanation))
    print(
        json.dumps(explanation.to_dict(), ensure_ascii=False)
        if arguments.json
        else _table(explanation)
    )
    return 0


def _table(explanation: Explanation) -> str:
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
