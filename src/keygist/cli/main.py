"""The `keygist` command. Each subcommand imports its work only when it runs: start-up is timed."""

import argparse
import io
import os
import sys
import time
from collections.abc import Sequence

from keygist import __version__
from keygist.cli import explain, graph, jobs, scores, serve, train
from keygist.errors import KeygistError


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0; 1 when a row or the command failed; 2 for bad usage; 130 after Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # NumPy does no large products here, and its idle BLAS threads would spin on a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(
        prog="keygist",
        description="Steerable, grounded headlines, summaries and keywords in Chinese and English.",
    )
    parser.add_argument("--version", action="version", version=f"keygist {__version__}")
    parser.set_defaults(started=time.monotonic())
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (jobs, explain, graph, train, scores, serve):
        module.register(commands)
    arguments, rest = parser.parse_known_args(argv)
    # argparse takes positionals in one run only; files may also follow an option.
    if rest and (not hasattr(arguments, "files") or any(item.startswith("-") for item in rest)):
        parser.error(f"unrecognised arguments: {' '.join(rest)}")
    if rest:
        arguments.files += rest
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (KeygistError, OSError) as error:
        print(f"keygist: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status
