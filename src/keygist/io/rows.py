"""Files to rows. A text file is one row; a JSON Lines file has one a line."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from keygist.errors import KeygistError
from keygist.io.files import (
    MAX_DOCUMENT_CHARS,
    STDIN,
    file_format,
    file_name,
    iter_lines,
    open_text,
    within_limit,
)

_ROW_SUFFIXES = (".jsonl", ".ndjson")
_ROW_START, _OPENING_CHARS = re.compile(r'\s*\{ *"'), 1000


class Row(NamedTuple):
    id: Any
    place: str  # names the file and the row, for messages
    fields: dict[str, Any]
    error: str | None = None  # why this row could not be read; the rows after it still can


def read_files(paths: Iterable[str], encoding: str | None = None) -> Iterator[Row]:
    """A file that cannot be read ends in a failed row, and the next file is still read."""
    for path in paths:
        try:
            yield from read_rows(path, encoding)
        except KeygistError as error:
            yield Row(path, "", {}, str(error))


def read_rows(path: str | Path, encoding: str | None = None) -> Iterator[Row]:
    name = file_name(path)
    with open_text(path, encoding) as stream:
        if holds_rows(path):
            yield from _json_rows(iter_lines(stream, name), name)
            return
        opening = stream.read(_OPENING_CHARS)
        if path == STDIN and _ROW_START.match(opening):
            whole_lines = io.StringIO(opening + stream.readline(MAX_DOCUMENT_CHARS + 1), newline="")
            yield from _json_rows(chain(whole_lines, iter_lines(stream, name)), name)
        else:
            text = within_limit(opening + stream.read(MAX_DOCUMENT_CHARS + 1), name)
            yield Row(1 if path == STDIN else name, name, {"text": text})


def python_row(document: object, number: int) -> Row:
    """A string or a mapping that a program passed in."""
    place = f"row {number}"
    if isinstance(document, str):
        return Row(number, place, {"text": document})
    if isinstance(document, Mapping):
        return _row(document, number, place)
    return Row(
        number, place, {}, f"a document is a string or a mapping, not {type(document).__name__}"
    )


def holds_rows(path: str | Path) -> bool:
    return file_format(path) in _ROW_SUFFIXES


def _json_rows(lines: Iterator[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _parse(line, number, name)


def _parse(line: str, number: int, name: str) -> Row:
    place = f"{name}, row {number}"
    try:
        # Files that were joined have a byte-order mark on later lines; pandas writes NaN for null.
        fields = json.loads(line.removeprefix("\ufeff"), parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        return Row(number, place, {}, f"not JSON ({getattr(error, 'msg', error)})")
    if not isinstance(fields, dict):
        return Row(number, place, {}, "not a JSON object")
    return _row(fields, number, place)


def _row(given: Mapping[Any, Any], number: int, place: str) -> Row:
    fields = {str(key).strip().lower(): value for key, value in given.items()} | dict(given)
    return Row(number if fields.get("id") is None else fields["id"], place, fields)
