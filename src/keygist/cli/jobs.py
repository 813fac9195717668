"""The jobs: a result for each document."""

from argparse import Namespace
from typing import Any

from keygist.cli import arguments as shared
from keygist.config import UNBUNDLED

_JOBS = {
    "headline": "write one line for each document",
    "summarize": "pick or write a few sentences for each document",
    "keywords": "rank the key phrases of each document",
    "describe": "write sentences for each record",
    "comment": "write a reader's comment on each article",
    "translate": "translate each sentence, with its document as context",
    "link": "link each mention to an entity of a knowledge base",
}


def register(commands: Any) -> None:
    for job, meaning in _JOBS.items():
        parser = commands.add_parser(job, help=meaning, description=meaning)
        parser.add_argument(
            "files",
            nargs="*",
            metavar="FILE",
            help="documents, files of rows, or folders (default: standard input)",
        )
        bundled = job not in UNBUNDLED.values()
        models = "default: bundled, by each text's language" if bundled else "from `keygist train`"
        parser.add_argument("--model", metavar="NAME|DIR", help=models)
        parser.add_argument("--json", action="store_true", help="a JSON line for each document")
        parser.add_argument(
            "-o",
            "--output",
            metavar="OUT",
            help="a file; .jsonl, .csv, .xlsx and .parquet keep the input's columns; "
            "a stopped run resumes",
        )
        if job != "link":
            shared.add_guidance(parser, job)
        if job == "keywords":
            shared.add_keywords(parser)
        elif job != "link":
            parser.add_argument("--count", type=int, metavar="N", help="N different outputs")
            shared.add_generation(parser, style=bundled)
        if job == "describe":
            shared.add_required_fields(parser)
        if job == "translate":
            shared.add_glossary(parser)
        if job == "comment":
            shared.add_temperature(parser)
            parser.add_argument(
                "--seed", type=int, metavar="N", help="of the sampling (default: 0)"
            )
        if job == "summarize":
            shared.add_compress(parser)
            parser.add_argument(
                "--together", action="store_true", help="one summary of all the documents"
            )
        shared.add_machine(parser)
        shared.add_workers(parser, "processes, or `all` for one a core (default: 1)")
        parser.add_argument(
            "--ray", metavar="ADDRESS", help="run on Ray: `local`, `auto` or a cluster's address"
        )
        shared.add_input(parser)
        parser.set_defaults(run=run, job=job)


def run(arguments: Namespace) -> int:
    from keygist.cli.batch import run_job

    return run_job(arguments)
