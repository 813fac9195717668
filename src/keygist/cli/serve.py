"""`keygist serve`."""

import os
from argparse import ArgumentTypeError, Namespace
from typing import Any

from keygist.cli import arguments as shared
from keygist.errors import KeygistError

_MOST_BY_DEFAULT = 4  # workers, each of which holds every model


def register(commands: Any) -> None:
    meaning = "answer every job over HTTP, and show a page for trying them"
    parser = commands.add_parser("serve", help=meaning, description=meaning)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="any but loopback needs a key in KEYGIST_API_KEY")
    add("--port", type=int, default=8000, help="default: 8000; 0 takes any that is free")
    add("--model", action="append", default=[], metavar="NAME|DIR", help="to serve; repeatable")
    add("--allow-host", action="append", default=[], metavar="NAME", help="answer to this name too")
    shared.add_workers(parser, "processes, or `all` (default: one a core, up to 4)")
    shared.add_machine(parser)
    for name, default, unit, limited in (
        ("queue", 128, "N", "requests in hand"),
        ("max-body", 5, "MB", "a request's JSON"),
        ("max-file", 25, "MB", "a file to read"),
        ("timeout", 300, "SECONDS", "the work on one batch"),
    ):
        help = f"the limit of {limited} (default: {default})"
        add(f"--{name}", type=_positive, default=default, metavar=unit, help=help)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    try:
        from keygist.server.run import KEY_VARIABLE, serve
        from keygist.server.settings import Settings
    except ModuleNotFoundError as error:
        raise KeygistError(
            f"serving needs {error.name}: install the extra, with pip install 'keygist[serve]'"
        ) from error

    workers = 1 if arguments.device == "cuda" else min(shared.cores(), _MOST_BY_DEFAULT)
    settings = Settings(
        host=arguments.host,
        port=arguments.port,
        allowed_hosts=arguments.allow_host,
        models=arguments.model,
        device=arguments.device,
        threads=arguments.threads,
        workers=arguments.workers or workers,
        queue=max(1, int(arguments.queue)),
        max_body=int(arguments.max_body * 1e6),
        max_file=int(arguments.max_file * 1e6),
        timeout=arguments.timeout,
    )
    serve(settings, os.environ.get(KEY_VARIABLE, "").strip() or None)
    return 0


def _positive(argument: str) -> float:
    try:
        if 0 < float(argument) < 1e9:
            return float(argument)
    except ValueError:
        pass
    raise ArgumentTypeError(f"give a number above 0, not {argument!r}")
