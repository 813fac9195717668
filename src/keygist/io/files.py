"""Opening a file as text: decompressed, decoded and bounded."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from keygist.errors import KeygistError

STDIN = "-"
MAX_DOCUMENT_CHARS = 20_000_000

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_UNREAD_SUFFIXES = ".csv .tsv .json .xlsx .xls .parquet .pdf .docx .doc .html .htm .zip".split()
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5", "cp1252"]
_SAMPLE_BYTES = 1 << 20


def iter_lines(stream: IO[str], name: str) -> Iterator[str]:
    while line := stream.readline(MAX_DOCUMENT_CHARS + 1):
        yield within_limit(line, name)


@contextmanager
def open_text(path: str | Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """A decompressed, decoded stream. Line ends stay as they are, so offsets fit the file."""
    name = file_name(path)
    if file_format(path) in _UNREAD_SUFFIXES:
        raise KeygistError(
            f"{name}: {file_format(path)} files are not read; give text or JSON Lines"
        )
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else opener(path, "rb") as raw:
            head = raw.read(_SAMPLE_BYTES) + raw.readline(4 * MAX_DOCUMENT_CHARS)
            rewound = io.BufferedReader(_Rewound(head, raw))
            yield io.TextIOWrapper(rewound, encoding or _encoding(head, name), newline="")
    except UnicodeError as error:
        raise KeygistError(f"{name}: {error}; name its encoding with --encoding") from error
    except (OSError, EOFError, LookupError, lzma.LZMAError, zlib.error) as error:
        raise KeygistError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._rest.readinto(buffer))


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


def file_name(path: str | Path) -> str:
    return "standard input" if path == STDIN else str(path)


def file_format(path: str | Path) -> str:
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in _OPENERS else name).suffix


def within_limit(text: str, name: str) -> str:
    if len(text) > MAX_DOCUMENT_CHARS:
        raise KeygistError(
            f"{name}: a document or line is over the limit of {MAX_DOCUMENT_CHARS:,} characters"
        )
    return text
