"""What `explain` and `graph` share: they read one document, and may draw it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keygist.cli.arguments import add_input, input_options
from keygist.errors import KeygistError

if TYPE_CHECKING:
    from keygist.io.rows import Row


def add_command(commands: Any, name: str, meaning: str, picture: str) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=meaning, description=meaning)
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="default: standard input"
    )
    parser.add_argument("--row", type=int, metavar="N", help="which row of a file of several")
    parser.add_argument("-o", "--output", metavar="OUT.svg", help=f"draw {picture}")
    add_input(parser)
    return parser


def read_row(arguments: Namespace) -> Row:
    from keygist.io.reader import Reader

    if arguments.output and Path(arguments.output).suffix.lower() != ".svg":
        raise KeygistError(f"{arguments.output}: the picture is written as .svg")
    if arguments.row is not None and arguments.row < 1:
        raise KeygistError("--row counts from 1")
    reading: dict[str, Any] = input_options(arguments) | {"summary_field": None}
    first = (arguments.row or 1) - 1
    rows = list(islice(Reader(**reading).rows(arguments.file), first, first + 2))
    if not rows:
        raise KeygistError(f"{arguments.file} has no row {first + 1}")
    if rows[1:] and not arguments.row:
        raise KeygistError(f"{arguments.file} has several rows: choose one with --row")
    return rows[0]


def save_picture(arguments: Namespace, draw: Callable[[], str]) -> None:
    from keygist.io.replacing import replacing_file

    if arguments.output:
        with replacing_file(Path(arguments.output), [arguments.file]) as path:
            path.write_text(draw(), "utf-8")
