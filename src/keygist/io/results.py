"""Results to standard output or a file."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from keygist.errors import KeygistError
from keygist.io.files import COMPRESSORS, file_suffix
from keygist.io.replacing import replacing_file
from keygist.io.rows import field_name
from keygist.io.spreadsheets import Table, json_value, write_csv, write_xlsx
from keygist.result import Result

Write = Callable[[Result, Mapping[str, Any]], object]  # a result, and its row's own columns

_UNWRITTEN = (".xls", ".xlsm", ".ods", ".pdf", ".doc", ".docx")


@contextmanager
def open_results(name: str | None, inputs: Sequence[str], as_json: bool) -> Iterator[Write]:
    """The file's ending picks the format. Files of rows keep the input's columns."""
    if name is None or name == "-":
        yield _line_writer(sys.stdout.write, as_json)
        return
    suffix = file_suffix(name)
    if suffix in _UNWRITTEN:
        raise KeygistError(f"{name}: {suffix} files are not written; use .jsonl, .csv or .xlsx")
    opener = COMPRESSORS.get(Path(name).suffix.lower(), open)
    with replacing_file(Path(name), inputs) as path, opener(path, "wb") as file:
        if suffix == ".parquet":
            from keygist.io.arrow import parquet_writer

            with parquet_writer(file) as add:
                yield lambda result, columns: add(_merged(result, columns))
        elif suffix in (".csv", ".tsv", ".xlsx"):
            with Table() as table:
                yield partial(_add, table)
                if suffix == ".xlsx":
                    write_xlsx(table, file)
                else:
                    write_csv(table, file, suffix)
        elif suffix in (".jsonl", ".ndjson") or (suffix == ".json" and as_json):
            yield lambda result, columns: _put(file, json_line(_merged(result, columns)) + "\n")
        elif suffix == ".json":
            marks = iter(["[\n"])
            yield lambda result, columns: _put(
                file, next(marks, ",\n") + json_line(_merged(result, columns))
            )
            _put(file, next(marks, "") + "\n]\n")
        else:
            yield _line_writer(partial(_put, file), as_json)


def _line_writer(put: Callable[[str], object], as_json: bool) -> Write:
    """A translation has a line for each sentence, and an empty line parts it from the next."""
    gaps = iter([""])

    def write(result: Result, _: Mapping[str, Any]) -> None:
        if as_json or not result.is_translation():
            put(_line(result, as_json))
            return
        for sentences in [result.output, *result.alternatives]:
            put(f"{next(gaps, chr(10))}{Result(None, sentences)}\n")

    return write


def _line(result: Result, as_json: bool) -> str:
    """As plain text each output is one line, a failed row's empty, so that line numbers match."""
    if as_json:
        return json_line(result.to_dict()) + "\n"
    lines = [text.replace("\n", " ") for text in [str(result), *result.alternatives]]
    return "\n".join([_with_origins(result) or lines[0], *lines[1:]]) + "\n"


def _with_origins(result: Result) -> str | None:
    """Of a summary of several documents: a sentence a line, each with its source."""
    if not result.spans or result.spans[0].id is None:
        return None
    lines = zip(str(result).split("\n"), result.origins(), strict=True)
    return "\n".join(f"{line} [{origin}]" for line, origin in lines)


def _add(table: Table, result: Result, columns: Mapping[str, Any]) -> None:
    kept, fields = _beside(result, columns)
    if result.is_translation():
        fields["alternatives"] = [str(Result(None, each)) for each in result.alternatives]
    shown = str(result) if isinstance(result.output, list) else fields.get("output")
    table.add(kept, fields | {"output": _with_origins(result) or shown})


def _beside(result: Result, columns: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The input's columns, renamed where a result has a field of the name; and those fields."""
    fields = result.to_dict()
    return dict(zip(kept_names(columns, fields), columns.values(), strict=True)), fields


def kept_names(columns: Iterable[str], fields: Iterable[str]) -> list[str]:
    """What the input's columns are called beside a result that has these `fields`."""
    taken = {*Result.__struct_fields__} - {"id", "generated"} | {*fields} - {"id"}
    kept: dict[str, None] = {}
    for key in columns:
        while field_name(key) in taken or key in kept:
            key = f"input_{key}"
        kept[key] = None
    return list(kept)


def _merged(result: Result, columns: Mapping[str, Any]) -> dict[str, Any]:
    kept, fields = _beside(result, columns)
    return {"id": None} | kept | fields


def json_line(fields: Mapping[str, Any]) -> str:
    return json.dumps(json_value(fields), ensure_ascii=False)


def _put(file: IO[bytes], text: str) -> None:
    file.write(text.encode(errors="backslashreplace"))
