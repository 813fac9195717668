"""Opening a file: decompressed, decoded and bounded."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from keygist.errors import KeygistError

STDIN = "-"
MAX_DOCUMENT_CHARS = 20_000_000
MAX_NESTING = {"json": 100, "html": 250}
# Decompressed, for the formats that cannot be read as a stream.
MAX_BYTES = {"pdf": 500 << 20, "docx": 200 << 20, "xlsx": 2 << 30, "parquet": 2 << 30}

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5", "cp1252"]
_SAMPLE_BYTES = 1 << 20
_LAST_WHOLE_CHARACTER = re.compile(rb"(?s).*[\x01-\x2f]")  # no encoding of ours trails with these
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of an encrypted DOCX or XLSX


@contextmanager
def open_bytes(
    path: str | Path,
    opened: Callable[[IO[bytes]], None] | None = None,
    content: bytes | None = None,
) -> Iterator[io.BufferedReader]:
    """A decompressed stream. `opened` is shown the file itself, whose position tells progress.

    With `content`, that is the file, and `path` is only its name.
    """
    name = file_name(path)
    try:
        with ExitStack() as stack:
            if content is not None:
                raw: Any = io.BufferedReader(io.BytesIO(content))
            else:
                raw = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            if opened:
                opened(raw)
            if decompress := COMPRESSORS.get(Path(path).suffix.lower()):
                raw = stack.enter_context(decompress(raw, "rb"))
            yield raw
    except UnicodeError as error:
        raise KeygistError(f"{name}: {error}; name its encoding with --encoding") from error
    except (OSError, EOFError, LookupError, lzma.LZMAError, zlib.error) as error:
        raise KeygistError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def as_text(raw: IO[bytes], name: str, encoding: str | None = None) -> IO[str]:
    """Line ends stay as they are, so offsets fit the file."""
    head = sample = raw.read(_SAMPLE_BYTES)
    if len(head) == _SAMPLE_BYTES:
        if whole := _LAST_WHOLE_CHARACTER.match(head):
            sample = head[: whole.end() & ~1]  # an even length, for UTF-16
        else:
            head = sample = head + raw.readline(4 * MAX_DOCUMENT_CHARS)
    rewound = io.BufferedReader(_Rewound(head, raw))
    return io.TextIOWrapper(rewound, encoding or _encoding(sample, name), newline="")


@contextmanager
def as_seekable(raw: IO[bytes], name: str, kind: str) -> Iterator[IO[bytes]]:
    """For a library that reads a whole binary file. Whatever it raises is the file's fault."""
    with ExitStack() as stack:
        if not (isinstance(raw, io.BufferedReader) and raw.seekable()):
            copy = stack.enter_context(tempfile.TemporaryFile())
            while block := raw.read(_SAMPLE_BYTES):
                copy.write(block)
                _check_bytes(copy.tell(), name, kind)
            raw = copy
        raw.seek(0)
        if raw.read(4) == _OLD_OFFICE:
            raise KeygistError(
                f"{name}: encrypted, or in an old Office format; save it without a password"
            )
        try:
            if kind in ("docx", "xlsx"):  # zipfile reads no more than an entry declares
                entries = zipfile.ZipFile(raw).infolist()
                _check_bytes(sum(entry.file_size for entry in entries), name, kind)
            raw.seek(0)
            yield raw
        except KeygistError:
            raise
        except Exception as error:
            raise KeygistError(
                f"{name}: damaged, or not a {kind.upper()} file ({error})"
            ) from error


def iter_lines(stream: IO[str], name: str) -> Iterator[str]:
    """Blank lines count towards the next line's limit, so that an endless run of them ends."""
    blank = 0
    while line := stream.readline(MAX_DOCUMENT_CHARS + 1):
        check_size(blank + len(line), name)
        blank = blank + len(line) + 10 if line.isspace() else 0
        yield line


def check_size(chars: int, name: str) -> None:
    if chars > MAX_DOCUMENT_CHARS:
        raise KeygistError(
            f"{name}: a document or row is over the limit of {MAX_DOCUMENT_CHARS:,} characters"
        )


def file_name(path: str | Path) -> str:
    return "standard input" if path == STDIN else str(path)


def file_suffix(path: str | Path) -> str:
    """In lower case, and looking past that of compression."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSORS else name).suffix


def _check_bytes(size: int, name: str, kind: str) -> None:
    if size > MAX_BYTES[kind]:
        raise KeygistError(f"{name}: over the limit of {MAX_BYTES[kind] >> 20:,} MB, decompressed")


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._rest.readinto(buffer))


def _encoding(sample: bytes, name: str) -> str:
    matches = charset_normalizer.from_bytes(
        sample, threshold=10, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    # Other text is hardly ever valid UTF-8, so that reading wins however odd it looks.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise KeygistError(
            f"{name}: binary, not a text file; or in an encoding that --encoding must name"
        )
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding
