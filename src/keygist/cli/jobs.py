"""The jobs: a result for each document."""

import sys
from argparse import Namespace
from importlib import import_module
from itertools import repeat, tee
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
            help="a file; .jsonl, .csv and .xlsx keep the input's columns",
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
        shared.add_input(parser)
        parser.set_defaults(run=run, job=job)


def run(arguments: Namespace) -> int:
    from dataclasses import replace

    from keygist.cli.progress import progress_bar
    from keygist.io.files import STDIN
    from keygist.io.paths import list_files
    from keygist.io.reader import Reader
    from keygist.io.results import open_results
    from keygist.jobs.batching import own_writer
    from keygist.jobs.options import make_options

    options = make_options(arguments.job, shared.job_options(arguments))
    files = [file for path in arguments.files or [STDIN] for file in list_files(path)]
    job = import_module(f"keygist.jobs.{arguments.job}").results
    reader = Reader(**shared.input_options(arguments))
    if arguments.job == "describe":
        # Its references' column has to be named, or it would be taken for a field.
        reader = reader.for_records(own_writer("describe", options).blueprint.vocabulary.fields)
    else:
        reader = replace(reader, summary_field=None)
    if arguments.job == "translate":
        reader = reader.for_sentences()
    failed = False
    with (
        open_results(arguments.output, files, arguments.json) as write,
        progress_bar(files, printing=arguments.output in (None, STDIN)) as bar,
    ):
        rows = replace(reader, opened=bar.opened).each(files)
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
