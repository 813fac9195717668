"""JSON Lines, and JSON: an array of rows, or one object after another."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import IO, Any

from keygist.errors import KeygistError
from keygist.io.files import MAX_NESTING, check_size
from keygist.io.records import WrittenFloat
from keygist.io.rows import Row, Wanted, make_row

_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING['json']} levels"


def jsonl_rows(lines: Iterable[str], name: str, wanted: Wanted) -> Iterator[Row]:
    # NaN is pandas's null.
    decoder = json.JSONDecoder(
        parse_float=WrittenFloat if wanted.records else None, parse_constant=lambda _: None
    )
    for number, line in enumerate(lines, 1):
        # Files that were joined have a byte-order mark on later lines.
        if line := line.removeprefix("\ufeff").strip():
            place = f"{name}, row {number}"
            try:
                value = decoder.decode(line)
            except RecursionError:
                yield Row(number, place, {}, _TOO_DEEP)
            except ValueError as error:
                yield Row(number, place, {}, f"not JSON ({getattr(error, 'msg', error)})")
            else:
                is_object = isinstance(value, dict)
                yield (
                    _row(value, number, place)
                    if is_object
                    else Row(number, place, {}, "not a JSON object")
                )


def json_rows(opening: str, stream: IO[str], name: str, wanted: Wanted) -> Iterator[Row]:
    """`opening` has been read from `stream`. A row has one of the `wanted` fields."""
    import ijson

    source = _Encoded(opening, stream, name)
    prefix = "item" if opening.lstrip().startswith("[") else ""
    number = 0
    try:
        for value in ijson.items(
            source, prefix, multiple_values=True, use_float=not wanted.records
        ):
            source.chars = 0
            for item in [value] if prefix else _unwrapped(value, wanted):
                number += 1
                row = _row(item, number, f"{name}, row {number}")
                exact = wanted.records and not row.error
                yield make_row(_with_floats(item), number, row.place) if exact else row
    except ijson.JSONError as error:
        reason = str(error).splitlines()[0]
        raise KeygistError(f"{name}, row {number + 1}: not JSON ({reason})") from error


def _unwrapped(value: Any, wanted: Wanted) -> list[Any]:
    """The rows of an object such as {"data": [...]}."""
    if not isinstance(value, dict) or wanted.among(value):
        return [value]
    lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    return lists[0] if len(lists) == 1 else [value]


def _with_floats(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_floats, value))
    return WrittenFloat(value) if isinstance(value, Decimal) else value


def _row(value: Any, number: int, place: str) -> Row:
    level = [value]
    for _ in range(MAX_NESTING["json"] + 1):
        inside = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        if not (level := [item for items in inside for item in items]):
            return make_row(value, number, place)
    return Row(number, place, {}, _TOO_DEEP)


class _Encoded:
    """The text as UTF-8, which ijson reads; `chars` counts what one row has taken."""

    def __init__(self, opening: str, stream: IO[str], name: str) -> None:
        self._opening, self._stream, self._name, self.chars = opening, stream, name, 0

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        text, self._opening = self._opening or self._stream.read(size // 4), ""
        self.chars += len(text)
        check_size(self.chars, self._name)
        # ijson's memory grows as the square of the depth, before any row is there to refuse.
        if "[" * 2 * MAX_NESTING["json"] in text:
            raise KeygistError(f"{self._name}: {_TOO_DEEP}")
        return text.encode()
