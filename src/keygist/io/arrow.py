"""Results as Parquet. This needs the extra."""

import json
import os
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from keygist.errors import KeygistError
from keygist.io.spreadsheets import json_value

try:
    import pyarrow as pa
    from pyarrow import parquet
except ModuleNotFoundError as error:
    raise KeygistError("Parquet needs the extra: pip install 'keygist[parquet]'") from error

_Types = dict[str, Any]  # by column; None where no one type holds its values, which become text
_GROUP_ROWS = 2048
_UNFIT = (pa.ArrowException, OverflowError, UnicodeError)


def result_schema(job: str) -> Any:
    """Fixed, so that every block of a data set has the same columns, whatever its rows gave."""
    text, offsets = pa.string(), dict.fromkeys(["start", "end"], pa.int64())
    outputs = dict.fromkeys(["headline", "summarize", "describe", "comment"], text) | {
        "keywords": pa.list_(pa.struct({"text": text, "score": pa.float64()} | offsets)),
        "translate": pa.list_(text),
        "link": pa.list_(pa.struct(offsets | {"entity": text})),
    }
    if job not in outputs:
        raise KeygistError(f"the job is one of {', '.join(outputs)}, not {job!r}")
    span = offsets | dict.fromkeys(["source_start", "source_end"], pa.int64())
    span |= {"describe": {"field": text}, "translate": {"sentence": pa.int64()}}.get(job, {})
    flags = ["condensed", "cut", "fallback", *["generated"] * (job == "comment")]
    return pa.schema(
        {"output": outputs[job], "alternatives": pa.list_(outputs[job])}
        | {"spans": pa.list_(pa.struct(span)), "unmet": pa.list_(text)}
        | dict.fromkeys(flags, pa.bool_())
        | {"error": text}
    )


@contextmanager
def parquet_writer(file: IO[bytes]) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Rows wait on disk, since a column's type is known only when the last one is in."""
    types: _Types = {}
    group: list[dict[str, Any]] = []
    with tempfile.TemporaryFile() as spool:

        def flush() -> None:
            _fit(types, group)
            pickle.dump(group, spool)
            group.clear()

        def add(row: dict[str, Any]) -> None:
            if len(group) == _GROUP_ROWS:
                flush()
            group.append(row)

        yield add
        flush()
        for rows in _groups(spool):
            for name, kind in types.items():
                if kind is not None and not _holds(kind, [row.get(name) for row in rows]):
                    types[name] = None
        with parquet.ParquetWriter(file, _table(types, []).schema) as writer:
            for rows in _groups(spool):
                writer.write_table(_table(types, rows))


def _groups(spool: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    end = spool.seek(0, os.SEEK_END)
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)


def _fit(types: _Types, rows: list[dict[str, Any]]) -> None:
    for name in dict.fromkeys(name for row in rows for name in row):
        if (known := types.get(name, pa.null())) is not None:
            types[name] = _widened(known, [row.get(name) for row in rows])


def _widened(known: Any, values: list[Any]) -> Any:
    try:
        schemas = [pa.schema({"column": kind}) for kind in (known, pa.array(values).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except _UNFIT:
        return None


def _holds(kind: Any, values: list[Any]) -> bool:
    """Widening can fail the values before it: no float is exactly 2**60 + 1."""
    try:
        return "struct<>" not in str(pa.array(values, kind).type)  # Parquet has no empty object
    except _UNFIT:
        return False


def _table(types: _Types, rows: list[dict[str, Any]]) -> Any:
    arrays = {}
    for name, kind in types.items():
        values = [row.get(name) for row in rows]
        arrays[name] = (
            pa.array(values, kind) if kind is not None else pa.array(map(_text, values), "str")
        )
    return pa.table(arrays)


def _text(value: Any) -> str | None:
    if (value := json_value(value)) is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()
