"""The fields of a row, checked."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from keygist.errors import KeygistError
from keygist.io.files import MAX_DOCUMENT_CHARS
from keygist.io.rows import Row

_SURROGATE = re.compile("[\ud800-\udfff]")
T = TypeVar("T")


def located(row: Row, read: Callable[[Mapping[str, Any]], T]) -> T:
    """`read(row.fields)`, with the file and the row named in any error."""
    try:
        if row.error:
            raise KeygistError(row.error)
        return read(row.fields)
    except KeygistError as error:
        raise KeygistError(f"{row.place}: {error}" if row.place else str(error)) from None


def source_text(fields: Mapping[str, Any]) -> str:
    """`text`, or else the texts of `sections` with a blank line between them."""
    text, sections = fields.get("text"), fields.get("sections")
    if text is None and sections is not None:
        if not isinstance(sections, list) or not all(
            isinstance(section, Mapping) and isinstance(section.get("text"), str)
            for section in sections
        ):
            raise KeygistError("`sections` must be a list of objects that each have a `text`")
        fields = {"text": "\n\n".join(section["text"] for section in sections)}
    return text_field(fields, "text")


def text_field(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    if value is None:
        found = ", ".join(str(key) for key, item in fields.items() if item is not None) or "none"
        raise KeygistError(f"no `{name}` field (fields found: {found})")
    if not isinstance(value, str):
        raise KeygistError(f"`{name}` must be a string, not {type(value).__name__}")
    if len(value) > MAX_DOCUMENT_CHARS:
        raise KeygistError(f"`{name}` is over the limit of {MAX_DOCUMENT_CHARS:,} characters")
    if _SURROGATE.search(value):
        raise KeygistError(f"`{name}` is not valid Unicode: it holds half a surrogate pair")
    return value


def references(fields: Mapping[str, Any]) -> list[str]:
    """`summaries`, or else the one `summary`."""
    several = fields.get("summaries")
    if not several:
        return [text_field(fields, "summary")]
    if not isinstance(several, list) or not all(isinstance(item, str) for item in several):
        raise KeygistError("`summaries` must be a list of strings")
    return several
