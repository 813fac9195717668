"""A row: one document with its fields, wherever it came from."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Row(NamedTuple):
    id: Any
    place: str  # names the file and the row, for messages
    fields: dict[str, Any]
    error: str | None = None  # why this row could not be read; the rows after it still can
    columns: Mapping[str, Any] = {}  # as the input had them, to be written beside the result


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
