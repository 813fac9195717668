"""`keygist score` and `keygist evaluate`."""

import json
from argparse import Namespace
from typing import Any

from keygist.cli import arguments as shared


def register(commands: Any) -> None:
    evaluate = commands.add_parser("evaluate", help="score a model beside a simple baseline")
    evaluate.add_argument("model", metavar="MODEL")
    evaluate.add_argument(
        "files", nargs="+", metavar="FILE", help="rows with references; or texts, then references"
    )
    for add in (
        shared.add_guidance,
        shared.add_generation,
        shared.add_compress,
        shared.add_keywords,
        shared.add_required_fields,
        shared.add_temperature,
        shared.add_glossary,
        shared.add_machine,
        shared.add_input,
    ):
        add(evaluate)
    evaluate.set_defaults(run=run_evaluate)

    score = commands.add_parser("score", help="ROUGE of outputs against references")
    score.add_argument(
        "--pred", required=True, metavar="FILE", help="a text a line, or rows with output"
    )
    score.add_argument(
        "--ref",
        required=True,
        action="append",
        metavar="FILE",
        help="a text a line, or rows with summary or summaries; repeatable",
    )
    score.add_argument("--no-stem", action="store_true")
    shared.add_input(score, text=False)
    score.set_defaults(run=run_score)

    for parser in (evaluate, score):
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--duc", action="store_true", help="recall of the first 75 bytes")
        parser.add_argument(
            "--seed",
            type=int,
            default=0,
            metavar="N",
            help="of the confidence interval, and of sampling",
        )


def run_score(arguments: Namespace) -> int:
    from keygist.io.reader import Reader
    from keygist.io.scoring import read_pairs
    from keygist.metrics.report import score

    pairs = read_pairs(arguments.pred, arguments.ref, Reader(**shared.input_options(arguments)))
    report = score(*pairs, stem=not arguments.no_stem, duc=arguments.duc, seed=arguments.seed)
    print(
        json.dumps(report) if arguments.json else _table(report, {"score (95% interval)": report})
    )
    return 0


def run_evaluate(arguments: Namespace) -> int:
    from keygist.jobs.evaluate import evaluate

    options = shared.job_options(arguments) | shared.input_options(arguments)
    report = evaluate(file=arguments.files, duc=arguments.duc, **options)
    columns = {"model (95% interval)": report, report["baseline"]["name"]: report["baseline"]}
    print(json.dumps(report) if arguments.json else _table(report, columns))
    return 0


def _cell(report: dict[str, Any], name: str) -> str:
    if name in report["intervals"]:
        return "{:5.2f} ({:.2f}-{:.2f})".format(report[name], *report["intervals"][name])
    return f"{report[name]:5.2f}" if name in report else ""


def _table(report: dict[str, Any], columns: dict[str, dict[str, Any]]) -> str:
    rows = [["", *columns]]
    for name in [*report["intervals"], *(n for n in ("distinct2", "commonest") if n in report)]:
        rows.append([name, *(_cell(column, name) for column in columns.values())])
    lines = [
        (f"{row[0]:<11}" + "".join(f"{cell:<24}" for cell in row[1:])).rstrip() for row in rows
    ]
    return "\n".join([*lines, f"{report['count']} pairs; {report['signature']}"])
