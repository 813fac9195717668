"""Results to lines, and lines to a file."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from keygist.errors import KeygistError
from keygist.result import Result


def format_result(result: Result, as_json: bool) -> str:
    """As plain text a failed row is an empty line, so that line numbers still match."""
    if as_json:
        return json.dumps(result.to_dict(), ensure_ascii=False) + "\n"
    return "\n".join([str(result), *result.alternatives]) + "\n"


@contextmanager
def open_output(name: str | None, inputs: Sequence[str]) -> Iterator[IO[str]]:
    """Standard output, or a file that replaces an older one only once it is whole."""
    if name is None or name == "-":
        yield sys.stdout
        return
    path = Path(name)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet", ".gz", ".bz2", ".xz"):
        raise KeygistError(f"{name}: {path.suffix} files are not written; use .jsonl or .txt")
    if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):
        raise KeygistError(f"{name} is also an input: choose another -o")
    if not path.parent.is_dir():
        raise KeygistError(f"{name}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("w", encoding="utf-8", errors="backslashreplace") as stream:
            yield stream
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="utf-8", errors="backslashreplace") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
