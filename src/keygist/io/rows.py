"""Files to rows. A text file is one row; a JSON Lines file has one a line."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

import charset_normalizer
import msgspec

from keygist.errors import KeygistError

STDIN = "-"
MAX_DOCUMENT_CHARS = 20_000_000

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ROW_SUFFIXES = (".jsonl", ".ndjson")
_UNREAD_SUFFIXES = ".csv .tsv .json .xlsx .xls .parquet .pdf .docx .doc .html .htm .zip".split()
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5", "cp1252"]
_SAMPLE_BYTES = 1 << 20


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
    name = "standard input" if path == STDIN else str(path)
    with open_text(path, encoding) as stream:
        if holds_rows(path):
            yield from _json_rows(iter_lines(stream, name), name)
            return
        lines = iter_lines(stream, name)
        first = next(lines, "")
        if path == STDIN and _parse(first, 1, name).error is None:
            yield from _json_rows(chain([first], lines), name)
        else:
            text = _within_limit(first + stream.read(MAX_DOCUMENT_CHARS + 1), name)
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
    return _format(path) in _ROW_SUFFIXES


def iter_lines(stream: IO[str], name: str) -> Iterator[str]:
    while line := stream.readline(MAX_DOCUMENT_CHARS + 1):
        yield _within_limit(line, name)


@contextmanager
def open_text(path: str | Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """A decompressed, decoded stream. Line ends stay as they are, so offsets fit the file."""
    name = "standard input" if path == STDIN else str(path)
    if _format(path) in _UNREAD_SUFFIXES:
        raise KeygistError(f"{name}: {_format(path)} files are not read; give text or JSON Lines")
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    try:
        with (
            open(sys.stdin.fileno(), "rb", closefd=False)
            if path == STDIN
            else opener(path, "rb") as raw
        ):
            head = raw.read(_SAMPLE_BYTES) + raw.readline(4 * MAX_DOCUMENT_CHARS)
            rewound = io.BufferedReader(_Rewound(head, raw))
            yield io.TextIOWrapper(rewound, encoding or _encoding(head, name), newline="")
    except UnicodeError as error:
        raise KeygistError(f"{name}: {error}; name its encoding with --encoding") from error
    except (OSError, EOFError, LookupError, lzma.LZMAError, zlib.error) as error:
        raise KeygistError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto(buffer)  # type: ignore[attr-defined]


def _encoding(head: bytes, name: str) -> str:
    # The sample ends at a line feed, which in UTF-16 can be half a character.
    sample = head[:-1] if len(head) % 2 and head.endswith(b"\n") else head
    matches = charset_normalizer.from_bytes(
        sample, threshold=10, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    # Other text is hardly ever valid UTF-8, so that reading wins however odd it looks.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise KeygistError(f"{name}: not a text file, or in an encoding that --encoding must name")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _format(path: str | Path) -> str:
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in _OPENERS else name).suffix


def _within_limit(text: str, name: str) -> str:
    if len(text) > MAX_DOCUMENT_CHARS:
        raise KeygistError(
            f"{name}: a document or line is over the limit of {MAX_DOCUMENT_CHARS:,} characters"
        )
    return text


def _json_rows(lines: Iterator[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _parse(line, number, name)


def _parse(line: str, number: int, name: str) -> Row:
    place = f"{name}, row {number}"
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        return Row(number, place, {}, f"not a JSON object ({error})")
    return _row(fields, number, place)


def _row(given: Mapping[Any, Any], number: int, place: str) -> Row:
    fields = {str(key).strip().lower(): value for key, value in given.items()} | dict(given)
    return Row(number if fields.get("id") is None else fields["id"], place, fields)
