"""`keygist headline`."""

import sys
from argparse import Namespace
from typing import Any

from keygist.cli.arguments import add_generation, generation_options


def register(commands: Any) -> None:
    parser = commands.add_parser("headline", help="write one line for each document")
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="text or .jsonl, compressed or not (default: standard input)",
    )
    parser.add_argument(
        "--model", metavar="NAME|DIR", help="default: bundled, by each text's language"
    )
    parser.add_argument("--json", action="store_true", help="a JSON line for each document")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write to a file; .jsonl implies --json"
    )
    parser.add_argument("--count", type=int, default=1, metavar="N", help="N different headlines")
    add_generation(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from keygist.io.files import STDIN
    from keygist.io.results import format_result, open_output
    from keygist.io.rows import holds_rows, read_files
    from keygist.jobs.headline import headline_rows
    from keygist.jobs.options import Options

    files = arguments.files or [STDIN]
    options = Options(model=arguments.model, count=arguments.count, **generation_options(arguments))
    as_json = arguments.json or holds_rows(arguments.output or "")
    failed = False
    with open_output(arguments.output, files) as output:
        for result in headline_rows(read_files(files, arguments.encoding), options):
            output.write(format_result(result, as_json))
            if result.error:
                failed = True
                print(f"keygist: {result.error}", file=sys.stderr)
            elif result.unmet and not as_json:
                print(f"keygist: {result.id}: left out {', '.join(result.unmet)}", file=sys.stderr)
    return int(failed)
