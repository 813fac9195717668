"""A row: one document with its fields, wherever it came from."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from keygist.text.field_names import field_path


class Row(NamedTuple):
    id: Any
    place: str  # names the file and the row, for messages
    fields: dict[str, Any]
    error: str | None = None  # why this row could not be read; the rows after it still can
    columns: Mapping[str, Any] = {}  # as the input had them, to be written beside the result


class Wanted(NamedTuple):
    """The fields that a header or an object must name one of, to be taken for rows."""

    names: frozenset[str]
    records: bool = False  # then they are a record's, in any spelling, and numbers stay as written

    def among(self, cells: Iterable[object]) -> bool:
        keys = (
            (field_path(str(cell))[-1] for cell in cells)
            if self.records
            else map(field_name, cells)
        )
        return not self.names.isdisjoint(keys)


def make_row(document: object, number: int, place: str) -> Row:
    """From a string or a mapping. Field names may be in any case."""
    if isinstance(document, str):
        document = {"text": document}
    if not isinstance(document, Mapping):
        kind = type(document).__name__
        return Row(number, place, {}, f"a document is a string or a mapping, not {kind}")
    fields = {field_name(key): value for key, value in document.items()} | dict(document)
    return Row(number if fields.get("id") is None else fields["id"], place, fields, None, document)


def field_name(key: object) -> str:
    return str(key).strip().lower()
