"""The fields of a row, checked."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from keygist.errors import KeygistError
from keygist.io.files import MAX_DOCUMENT_CHARS
from keygist.io.rows import Row
from keygist.text.document import Document, joined

_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_TITLE = 1000


def located[T](row: Row, read: Callable[[Mapping[str, Any]], T]) -> T:
    """`read(row.fields)`, with the file and the row named in any error."""
    try:
        if row.error:
            raise KeygistError(row.error)
        return read(row.fields)
    except KeygistError as error:
        raise KeygistError(f"{row.place}: {error}" if row.place else str(error)) from None


def source_document(fields: Mapping[str, Any]) -> Document:
    """`text`, or else the texts of `sections` with a blank line between them; and `title`."""
    title = fields.get("title")
    title = _SURROGATE.sub("", title[:_LONGEST_TITLE]) if isinstance(title, str) else ""
    if fields.get("text") is not None or fields.get("sections") is None:
        return Document(text_field(fields, "text"), title)
    sections = list_field(fields, "sections")
    if not all(
        isinstance(each, Mapping) and isinstance(each.get("text"), str) for each in sections
    ):
        raise KeygistError("`sections` must be a list of objects that each have a `text`")
    headings = (str(each.get("heading") or "")[:_LONGEST_TITLE] for each in sections)
    document = joined(
        [(_SURROGATE.sub("", h), each["text"]) for h, each in zip(headings, sections, strict=True)],
        title,
    )
    text_field({"text": document.text}, "text")
    return document


def source_article(fields: Mapping[str, Any]) -> Document:
    """The title and the text, as two sections."""
    text, title, _ = source_document(fields)
    return joined([("title", title), ("text", text)])


def reader_comments(fields: Mapping[str, Any]) -> list[str]:
    """`comments`, or else the one `comment`. Blank ones are passed over."""
    name = "comment" if fields.get("comments") is None and fields.get("comment") else "comments"
    given = fields.get(name)
    listed = given if isinstance(given, list | tuple) else [text_field(fields, name)]
    if not (comments := [item for item in listed if text_field({name: item}, name).strip()]):
        raise KeygistError(f"`{name}` is empty")
    return comments


def list_field(fields: Mapping[str, Any], name: str) -> list[Any]:
    value = fields.get(name)
    if not isinstance(value, list | tuple):
        raise KeygistError(f"`{name}` must be a list, not {type(value).__name__}")
    return list(value)


def gold_keywords(fields: Mapping[str, Any]) -> list[str]:
    """A list, or a string with semicolons or else commas between them."""
    value = fields.get("keywords")
    if not isinstance(value, list | tuple):
        value = text_field(fields, "keywords")
        value = re.split("[;；|\n]" if re.search("[;；|\n]", value) else "[,，、]", value)
    if not all(isinstance(item, str) for item in value):
        raise KeygistError("`keywords` must be a list of strings")
    if not (keywords := [item.strip() for item in value if item.strip()]):
        raise KeygistError("`keywords` is empty")
    return keywords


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
