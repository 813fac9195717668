"""A row's mentions, and the rows of a knowledge base."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from keygist.errors import KeygistError
from keygist.io.fields import list_field, located, source_document, text_field
from keygist.io.paths import PathLike
from keygist.io.reader import Reader
from keygist.io.rows import field_name
from keygist.text.document import Document
from keygist.text.mentions import Mention

MAX_ENTITIES, MAX_NAME_CHARS = 2_000_000, 500


class Entity(NamedTuple):
    name: str
    links: tuple[str, ...] = ()  # the entities that it links to
    aliases: tuple[str, ...] = ()
    type: str | None = None
    popularity: int | None = None
    description: str = ""


def given_mentions(fields: Mapping[str, Any], text: str) -> list[Mention] | None:
    """None if the row has none listed. Their `entity` is not read."""
    if fields.get("mentions") is None:
        return None
    mentions = []
    for number, item in enumerate(list_field(fields, "mentions"), 1):
        try:
            mentions.append(_mention(item, text))
        except KeygistError as error:
            raise KeygistError(f"mention {number}: {error}") from None
    return mentions


def linked_mentions(fields: Mapping[str, Any]) -> tuple[Document, list[Mention]]:
    """With their references. A mention whose `entity` is null is not in the knowledge base."""
    document, items = source_document(fields), list_field(fields, "mentions")
    mentions: list[Mention] = []
    for mention, item in zip(given_mentions(fields, document.text) or (), items, strict=True):
        own = _lowered(item)
        if "entity" not in own:
            raise KeygistError(f"mention {len(mentions) + 1} has no `entity`; give null for none")
        mentions.append(mention._replace(entity=_name(own) if own["entity"] else None))
    return document, mentions


def read_entities(path: PathLike) -> Iterator[Entity]:
    seen: set[str] = set()
    for row in Reader(needs=("entity",), expects_rows=True).rows(path):
        entity = located(row, _entity)
        if entity.name in seen:
            raise KeygistError(f"{row.place}: {entity.name!r} is listed twice")
        if len(seen) == MAX_ENTITIES:
            raise KeygistError(f"{row.place}: the limit is {MAX_ENTITIES:,} entities")
        seen.add(entity.name)
        yield entity


def _mention(item: Any, text: str) -> Mention:
    fields = _lowered(item)
    start, end, written = fields.get("start"), fields.get("end"), fields.get("mention")
    if start is None and end is None and written:
        if (start := text.find(text_field(fields, "mention"))) < 0:
            raise KeygistError(f"{written!r} is not in the text")
        end = start + len(written)
    if not (type(start) is int and type(end) is int and 0 <= start < end <= len(text)):
        raise KeygistError(
            f"`start` and `end` must mark a part of the text, not {start!r}, {end!r}"
        )
    if end - start > MAX_NAME_CHARS:
        raise KeygistError(f"it is over the limit of {MAX_NAME_CHARS} characters")
    if written and str(written).lower().split() != text[start:end].lower().split():
        raise KeygistError(
            f"the text has {text[start:end]!r} there, not {written!r}; offsets count code points"
        )
    candidates = None
    if fields.get("candidates") is not None:
        listed = [_lowered(each, "entity") for each in list_field(fields, "candidates")]
        candidates = {_name(each): _amount(each, "prior") for each in listed}
    return Mention(start, end, candidates, _type(fields))


def _entity(fields: Mapping[str, Any]) -> Entity:
    count = _amount(fields, "in_count")
    description = text_field(fields, "description") if fields.get("description") else ""
    lists = _names(fields, "links"), _names(fields, "aliases")
    return Entity(_name(fields), *lists, _type(fields), count and round(count), description)  # type: ignore[arg-type]


def _lowered(item: Any, name: str = "mention") -> Mapping[str, Any]:
    """A string stands for an object with that `name`."""
    if isinstance(item, str):
        return {name: item}
    if not isinstance(item, Mapping):
        raise KeygistError(f"expected an object or a name, not {item!r}")
    return item if name in item else {field_name(key): value for key, value in item.items()}


def _name(fields: Mapping[str, Any]) -> str:
    if not 0 < len(name := text_field(fields, "entity").strip()) <= MAX_NAME_CHARS:
        raise KeygistError(f"`entity` must have from 1 to {MAX_NAME_CHARS} characters")
    return name


def _names(fields: Mapping[str, Any], name: str) -> tuple[str, ...]:
    """A list, or a cell with semicolons between them."""
    value = fields.get(name) or ""
    listed = re.split("[;；|\n]", value) if isinstance(value, str) else list_field(fields, name)
    return tuple(filter(None, (text_field({name: item}, name).strip() for item in listed)))


def _type(fields: Mapping[str, Any]) -> str | None:
    return text_field(fields, "type").strip().lower() if fields.get("type") else None


def _amount(fields: Mapping[str, Any], name: str) -> float | None:
    if (value := fields.get(name)) is None:
        return None
    try:
        if 0 <= (amount := float(value)) < math.inf:
            return amount
    except TypeError, ValueError, OverflowError:
        pass
    raise KeygistError(f"`{name}` must be a number, 0 or more, not {value!r}")
