"""LCSTS's own format, which looks like XML but escapes nothing."""

import re
from collections.abc import Iterable, Iterator

from keygist.io.files import check_size
from keygist.io.rows import Row, make_row

OPENING = re.compile(r"\s*<doc id=(\d{1,12})>")
_FIELD = re.compile(r"<(human_label|summary|short_text)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_NAMES = {"human_label": "score", "summary": "summary", "short_text": "text"}


def lcsts_rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    record: list[str] = []
    number = size = 0
    for line in lines:
        if OPENING.match(line) and record:
            yield _row("".join(record), number := number + 1, name)
            record, size = [], 0
        if record or line.strip():
            record.append(line)
            check_size(size := size + len(line), name)
    if record:
        yield _row("".join(record), number + 1, name)


def _row(record: str, number: int, name: str) -> Row:
    place, opening = f"{name}, record {number}", OPENING.match(record)
    if not opening or "</doc>" not in record:
        return Row(number, place, {}, "not a whole <doc> record")
    fields: dict[str, object] = {"id": int(opening[1])}
    for tag, content in _FIELD.findall(record):
        value = content.strip()
        fields[_NAMES[tag]] = (
            int(value) if tag == "human_label" and value in "12345" and value else value
        )
    return make_row(fields, number, place)
