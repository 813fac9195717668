"""`keygist headline`, `keygist summarize` and `keygist keywords`."""

import sys
from argparse import Namespace
from importlib import import_module
from itertools import repeat, tee
from typing import Any

from keygist.cli import arguments as shared

_JOBS = {
    "headline": "write one line for each document",
    "summarize": "pick or write a few sentences for each document",
    "keywords": "rank the key phrases of each document",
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
        parser.add_argument(
            "--model", metavar="NAME|DIR", help="default: bundled, by each text's language"
        )
        parser.add_argument("--json", action="store_true", help="a JSON line for each document")
        parser.add_argument(
            "-o",
            "--output",
            metavar="OUT",
            help="a file; .jsonl, .csv and .xlsx keep the input's columns",
        )
        shared.add_guidance(parser, sentences=job != "keywords")
        if job == "keywords":
            shared.add_keywords(parser)
        else:
            parser.add_argument("--count", type=int, metavar="N", help="N different outputs")
            shared.add_generation(parser)
        if job == "summarize":
            shared.add_compress(parser)
            parser.add_argument(
                "--together", action="store_true", help="one summary of all the documents"
            )
        shared.add_machine(parser)
        shared.add_input(parser)
        parser.set_defaults(run=run, job=job)


def run(arguments: Namespace) -> int:
    from keygist.cli.progress import progress_bar
    from keygist.io.files import STDIN
    from keygist.io.paths import list_files
    from keygist.io.reader import Reader
    from keygist.io.results import open_results
    from keygist.jobs.options import make_options

    options = make_options(arguments.job, shared.job_options(arguments))
    files = [file for path in arguments.files or [STDIN] for file in list_files(path)]
    job = import_module(f"keygist.jobs.{arguments.job}").results
    failed = False
    with (
        open_results(arguments.output, files, arguments.json) as write,
        progress_bar(files, printing=arguments.output in (None, STDIN)) as bar,
    ):
        # The summary's column is named for `train` and `evaluate`; a job never reads it.
        reading: dict[str, Any] = shared.input_options(arguments) | {"summary_field": None}
        rows = Reader(**reading, opened=bar.opened).each(files)
        columns: Any = repeat({})
        if not options.together:
            rows, again = tee(rows)
            columns = (row.columns for row in again)
        for result, own in zip(job(rows, options), columns, strict=False):
            write(result, own)
            bar.advance()
            if result.error:
                failed = True
                print(f"keygist: {result.error}", file=sys.stderr)
            elif result.unmet and not arguments.json:
                print(f"keygist: {result.id}: left out {', '.join(result.unmet)}", file=sys.stderr)
    return int(failed)
