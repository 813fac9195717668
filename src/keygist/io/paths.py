"""What a path names: its files, and by their endings their formats."""

import os
from collections.abc import Sequence
from pathlib import Path

from keygist.config import FORMATS
from keygist.errors import KeygistError
from keygist.io.files import COMPRESSORS, file_suffix

PathLike = str | os.PathLike[str]
Source = PathLike | Sequence[PathLike]  # rows; or texts, then their references in the same order

_BY_SUFFIX = {f".{name}": name for name in FORMATS if name not in ("text", "lines", "lcsts")}
_BY_SUFFIX |= {".ndjson": "jsonl", ".tsv": "csv", ".xlsm": "xlsx", ".htm": "html", ".xhtml": "html"}
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown")
_SAVE_AS = {".doc": "DOCX", ".rtf": "DOCX", ".odt": "DOCX", ".xls": "XLSX", ".ods": "XLSX"}
DOCUMENTS = ("text", "html", "pdf", "docx", "story")


def format_of(path: PathLike) -> str | None:
    """None when the ending does not tell."""
    suffix = file_suffix(os.fspath(path))
    if suffix in _SAVE_AS:
        raise KeygistError(
            f"{os.fspath(path)}: {suffix} files are not read; save it as {_SAVE_AS[suffix]}"
        )
    return _BY_SUFFIX.get(suffix)


def holds_rows(path: PathLike) -> bool:
    return (format_of(path) or "text") not in DOCUMENTS


def list_files(path: PathLike) -> list[str]:
    """The file itself; or a folder's files of known kinds at any depth, hidden ones aside."""
    if not os.path.isdir(path):
        return [os.fspath(path)]
    found = []

    def refuse(error: OSError) -> None:
        raise KeygistError(f"{error.filename}: {error.strerror}")

    for folder, inner, names in os.walk(path, onerror=refuse):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        found += [
            os.path.join(folder, name)
            for name in sorted(names)
            if not name.startswith((".", "~$"))
            and file_suffix(name) in (*_BY_SUFFIX, *_TEXT_SUFFIXES, *_SAVE_AS)
        ]
    if not found:
        raise KeygistError(f"{os.fspath(path)}: the folder has no file of a kind that is read")
    return found


def source_paths(source: Source) -> list[str]:
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    with_references = (holds_rows(path) and format_of(path) != "box" for path in paths)
    if len(paths) not in (1, 2) or (len(paths) == 2 and any(with_references)):
        raise KeygistError("give one file of rows, or one of texts and one of their references")
    return [os.fspath(path) for path in paths]


def bare_name(path: object) -> str:
    """Without its folder and its endings."""
    name = Path(str(path))
    return (name.with_suffix("") if name.suffix.lower() in COMPRESSORS else name).stem
