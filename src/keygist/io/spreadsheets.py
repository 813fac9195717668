"""Results as CSV or XLSX, in which text stays text."""

import csv
import datetime
import io
import json
import math
import pickle
import re
import tempfile
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import IO, Any, Self

from keygist.io.rows import field_name
from keygist.result import Result

_CELL_CHARS, _SHEET_ROWS = 32_767, 1_048_576  # Excel's limits
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d[\d,]*(?:\.\d+)?(?:[eE][+-]?\d+|%)?")
_UNSAFE_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_EXACT = 10**15  # a spreadsheet keeps fifteen digits of a number


class Table:
    """Rows wait on disk, since the header is known only when the last one is in."""

    def __enter__(self) -> Self:
        self._spool = tempfile.TemporaryFile()
        self._inputs: dict[str, None] = {}
        self._outputs = {"output"}
        self.longest: dict[str, int] = {}
        self.rows = 0
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def add(self, columns: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
        """Of a result's fields, only those that some row fills get a column; `spans` never does."""
        own = dict(columns)
        if "id" not in map(field_name, own):
            own = {"id": fields["id"]} | own
        shown = {k: _shown(v) for k, v in fields.items() if v and k not in ("id", "spans")}
        row = {key: _flat(value) for key, value in (own | shown).items()}
        self._inputs |= dict.fromkeys(own)
        self._outputs |= shown.keys()
        for key, value in row.items():
            if isinstance(value, str):
                self.longest[key] = max(self.longest.get(key, 0), len(value))
        pickle.dump(row, self._spool)
        self.rows += 1

    def header(self) -> list[str]:
        return [
            *self._inputs,
            *(name for name in Result.__struct_fields__ if name in self._outputs),
        ]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self.rows))


def write_csv(table: Table, file: IO[bytes], suffix: str) -> None:
    """With a byte-order mark, without which Excel misreads Chinese."""
    text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
    writer, header = csv.writer(text, "excel-tab" if suffix == ".tsv" else "excel"), table.header()
    writer.writerow(map(_defused, header))
    writer.writerows([_defused(row.get(name)) for name in header] for row in table)
    text.detach()


def write_xlsx(table: Table, file: IO[bytes]) -> None:
    """Text too long for a cell goes on in further columns, and rows on further sheets."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        made: Any = WriteOnlyCell(sheet)
        # Past its setter, which would take a leading = for a formula and cut escaped text short.
        made._value = _UNSAFE_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        made.data_type = "s"
        return made if value else None

    def part(value: Any, index: int) -> Any:
        if isinstance(value, str):
            return value[index * _CELL_CHARS : (index + 1) * _CELL_CHARS]
        return None if index else value

    parts = [
        (name, index)
        for name in table.header()
        for index in range(max(1, -(-table.longest.get(name, 0) // _CELL_CHARS)))
    ]
    book, rows = openpyxl.Workbook(write_only=True), iter(table)
    for _ in range(0, max(1, table.rows), _SHEET_ROWS - 1):
        sheet: Any = book.create_sheet()
        sheet.append([cell(f"{name} (part {i + 1})" if i else name) for name, i in parts])
        for row in islice(rows, _SHEET_ROWS - 1):
            sheet.append([cell(part(row.get(name), index)) for name, index in parts])
    with tempfile.TemporaryFile() as whole:  # a compressed stream cannot seek back
        book.save(whole)
        whole.seek(0)
        file.writelines(iter(lambda: whole.read(1 << 20), b""))


def json_value(value: Any) -> Any:
    """Tables have kinds of value that JSON lacks."""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, Mapping):
        return {str(key): json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_value, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _shown(value: Any) -> Any:
    return "; ".join(value) if isinstance(value, list) else value


def _flat(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None):
        return value
    value = json_value(value)
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return str(value) if isinstance(value, int) and abs(value) >= _EXACT else value


def _defused(value: Any) -> Any:
    """A spreadsheet takes a cell that opens with an apostrophe for text."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value
