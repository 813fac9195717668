"""A record: named values, kept as they were written. It becomes a document of sections."""

import datetime
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, Self

from keygist.errors import KeygistError
from keygist.io.fields import text_field
from keygist.io.files import MAX_NESTING
from keygist.io.rows import Row, field_name
from keygist.text.document import Document, joined

MAX_FIELDS = 10_000
# In a row with no `table`, every other column is a field.
_NOT_FIELDS = frozenset(
    "id table summary summaries keywords comments target focus require avoid".split()
)
_FLAGS = {"TRUE": "yes", "FALSE": "no"}  # as a spreadsheet saves them


class WrittenFloat(float):
    """A number that remembers its spelling: 1.80."""

    _written: str

    def __new__(cls, written: Any) -> Self:
        number = super().__new__(cls, written)
        number._written = str(written)
        return number

    def __str__(self) -> str:
        return self._written


def with_table(row: Row) -> Row:
    if row.error or row.fields.get("table") is not None:
        return row
    names = row.fields.keys() - _NOT_FIELDS
    table = {name: cell for name, cell in row.columns.items() if field_name(name) in names}
    if not row.columns or list(table) == ["text"]:
        return row._replace(error="text is not a record: give a row of named values, or a `table`")
    return row._replace(fields=row.fields | {"table": table})


def source_record(fields: Mapping[str, Any]) -> Document:
    """Each value that is not empty, under its field's name."""
    table = fields.get("table")
    if isinstance(table, str):  # a cell
        try:
            table = json.loads(table, parse_float=WrittenFloat)
        except (ValueError, RecursionError) as error:
            raise KeygistError("`table` holds text that is not a JSON object") from error
    if not isinstance(table, Mapping):
        raise KeygistError(f"`table` must be an object of named values, not {type(table).__name__}")
    values = [(name, value) for name, value in _flattened("", table, 0) if value]
    if len(values) > MAX_FIELDS:
        raise KeygistError(f"the record has {len(values):,} fields; the limit is {MAX_FIELDS:,}")
    document = joined(values)
    for text in (document.text, "".join(name for name, _ in values)):
        text_field({"table": text}, "table")
    return document


def _flattened(name: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    """`a.b` is the field `b` inside `a`, and `a#2` the second object of a list."""
    if depth > MAX_NESTING["json"]:
        raise KeygistError(f"`table` is nested deeper than {MAX_NESTING['json']} levels")
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}" if depth else str(key), inner, depth + 1)
    elif not isinstance(value, list | tuple):
        yield name, _written(value)
    elif any(isinstance(item, Mapping | list | tuple) for item in value):
        for number, item in enumerate(value, 1):
            yield from _flattened(f"{name}#{number}" if number > 1 else name, item, depth + 1)
    else:
        yield name, ", ".join(filter(None, map(_written, value)))


def _written(value: Any) -> str:
    if isinstance(value, bool):
        value = str(value).upper()
    elif isinstance(value, bytes | None) or (isinstance(value, float) and math.isnan(value)):
        return ""
    elif isinstance(value, float) and not isinstance(value, WrittenFloat) and value.is_integer():
        value = int(value)  # a data frame's years, in a column that has gaps
    elif isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    text = str(value)
    return _FLAGS.get(text, text) if text.strip() else ""
