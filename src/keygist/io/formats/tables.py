"""CSV, TSV, XLSX and Parquet: a header, then a document a row."""

import ast
import csv
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from keygist.errors import KeygistError
from keygist.io.files import MAX_DOCUMENT_CHARS
from keygist.io.formats.number_formats import shown_number
from keygist.io.rows import Row, Wanted, field_name, make_row

Record = Sequence[Any] | csv.Error

_HEADER_WITHIN, _HEADER_CHARS = 50, 50_000  # rows; and of each, when looking for the separator
_DELIMITERS = ",\t;|，"
_GUIDANCE = ("focus", "require", "avoid")
_LISTS: tuple[str, ...] = (*_GUIDANCE, "keywords", "summaries", "sections", "comments")
_LISTS += ("sentences", "target", "mentions", "links", "aliases")
_PARQUET_ROWS = 256


def csv_rows(lines: Iterator[str], name: str, wanted: Wanted) -> Iterator[Row]:
    """The separator is the one that parts a `wanted` field from the most others."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARS))
    opening = list(islice(lines, _HEADER_WITHIN))
    short = [line[:_HEADER_CHARS] for line in opening]
    heads = {each: list(csv.reader(short, delimiter=each)) for each in _DELIMITERS}
    found = {d: heads[d][at] for d in heads if (at := _find_header(heads[d], wanted)) is not None}
    if not found:
        raise _no_header(name, wanted, max(heads.values(), key=lambda rows: len(_widest(rows))))
    delimiter = max(found, key=lambda each: len(found[each]))
    header = found[delimiter]
    spaced = any(cell.startswith(" ") for cell in header[1:])
    delimiter = delimiter if len(header) > 1 else "\x1f"  # one column: its commas are text
    records = _records(chain(opening, lines), delimiter, spaced)
    yield from _table_rows(records, name, wanted, delimited=True)


def xlsx_rows(file: IO[bytes], name: str, wanted: Wanted) -> Iterator[Row]:
    """From every visible sheet that has a `wanted` column."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def cell(value: Any) -> Any:
        if wanted.records:
            found, value = value, value.value
            if type(value) in (int, float):
                shown = shown_number(value, found.number_format)
                return value if shown == str(value) else shown
        return unescape(value) if isinstance(value, str) else "" if value is None else value

    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    count, seen = 0, []
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        records = (list(map(cell, row)) for row in sheet.iter_rows(values_only=not wanted.records))
        opening = list(islice(records, _HEADER_WITHIN))
        seen += opening
        if sheet.sheet_state == "visible" and _find_header(opening, wanted) is not None:
            place = f"{name}, sheet {sheet.title}" if len(book.worksheets) > 1 else name
            for row in _table_rows(chain(opening, records), place, wanted, count):
                count += 1
                yield row
    if _find_header(seen, wanted) is None and _widest(seen):
        raise _no_header(name, wanted, seen)


def parquet_rows(file: IO[bytes], name: str, wanted: Wanted) -> Iterator[Row]:
    try:
        from pyarrow import parquet
    except ModuleNotFoundError as error:
        raise KeygistError(
            f"{name}: Parquet needs the extra: pip install 'keygist[parquet]'"
        ) from error

    table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    if _find_header([table.schema_arrow.names], wanted) is None:
        raise _no_header(name, wanted, [table.schema_arrow.names])
    batches = table.iter_batches(_PARQUET_ROWS, use_threads=False)
    for number, cells in enumerate(chain.from_iterable(b.to_pylist() for b in batches), 1):
        yield table_row(cells, number, f"{name}, row {number}", frozenset())


def _records(lines: Iterator[str], delimiter: str, spaced: bool) -> Iterator[Record]:
    """A line with a stray quote spoils only itself: the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True
            ):
                taken.clear()
                yield cells
            return
        except csv.Error as error:
            first, *swallowed = taken
            again.extendleft(reversed(swallowed))
            taken.clear()
            # Tab-separated files are often written with no quoting at all.
            yield first.rstrip("\r\n").split(delimiter) if delimiter in "\t\x1f" else error


def _table_rows(
    records: Iterator[Record], name: str, wanted: Wanted, done: int = 0, delimited: bool = False
) -> Iterator[Row]:
    """Ids count on from `done` and skip empty rows; messages count rows as a spreadsheet does."""
    opening = list(islice(records, _HEADER_WITHIN))
    at = _find_header([[] if isinstance(r, csv.Error) else r for r in opening], wanted)
    header = None if at is None else opening[at]
    if at is None or header is None or isinstance(header, csv.Error):
        raise KeygistError(f"{name}: the header has a stray quote")
    names = _column_names(header, name, wanted)
    for line, cells in enumerate(chain(opening[at + 1 :], records), at + 2):
        place = f"{name}, row {line}"
        if isinstance(cells, csv.Error):
            done += 1
            yield Row(done, place, {}, f"a stray or unclosed quote ({cells})")
        elif any(str(cell).strip() for cell in cells) and cells != header:
            done += 1
            columns = dict.fromkeys(names.values(), "")
            columns |= {names.get(i, f"column {i + 1}"): c for i, c in enumerate(cells) if c != ""}
            row = table_row(columns, done, place, wanted.names)
            if delimited and any(cells[len(header) :]):
                row = row._replace(error="more cells than the header has: is a quote missing?")
            yield row


def table_row(columns: dict[str, Any], number: int, place: str, texts: frozenset[str]) -> Row:
    """A cell holds a list as JSON or as Python prints it; guidance also with semicolons."""
    fields = {}
    for key, cell in columns.items():
        field = field_name(key)
        if field in _LISTS and isinstance(cell, str):
            cell = _listed(cell.strip(), field)
        elif field in texts or (field in _GUIDANCE and isinstance(cell, int | float)):
            cell = str(cell)
        elif cell == "" and field not in ("text", "summary", "output"):
            cell = None
        fields[field] = cell
    return make_row(fields, number, place)._replace(columns=columns)


def _listed(cell: str, field: str) -> Any:
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return ast.literal_eval(cell)
        except ValueError, TypeError, SyntaxError, RecursionError, MemoryError:
            pass  # text in brackets
    if field in _GUIDANCE:
        return [phrase for phrase in map(str.strip, re.split("[;；\n]", cell)) if phrase]
    return ([cell] if field in ("summaries", "comments") else cell) if cell else None


def _find_header(records: Sequence[Sequence[Any]], wanted: Wanted) -> int | None:
    """The fullest row that names a wanted field: a title above it may be "Text" too."""
    found = [i for i, cells in enumerate(records) if wanted.among(cells)]
    return max(found, key=lambda i: min(2, sum(cell != "" for cell in records[i])), default=None)


def _column_names(header: Sequence[Any], name: str, wanted: Wanted) -> dict[int, str]:
    names: dict[int, str] = {}
    used = set()
    for index, cell in enumerate(header):
        if field := field_name(cell):
            if field in used and wanted.among([field]):
                raise KeygistError(f"{name}: two columns are named `{field}`; rename one")
            names[index] = str(cell).strip() + (f" (column {index + 1})" if field in used else "")
            used.add(field)
    return names


def _widest(records: Iterable[Sequence[Any]]) -> list[str]:
    filled = ([str(cell)[:30] for cell in cells if cell != ""] for cells in records)
    return next((cells for cells in islice(filled, 5) if len(cells) > 1), [])


def _no_header(name: str, wanted: Wanted, records: Sequence[Sequence[Any]]) -> KeygistError:
    found = _widest(records) or [str(cell)[:30] for cells in records[:1] for cell in cells]
    if wanted.records and "summary" not in wanted.names:
        known = ", ".join(sorted(wanted.names - {"", "table"})[:20])
        return KeygistError(
            f"{name}: no column that the model knows (columns found: {', '.join(found[:20])}; "
            f"it knows {known})"
        )
    field = "text" if "text" in wanted.names else min(wanted.names, key=len)
    return KeygistError(
        f"{name}: no `{field}` column (columns found: {', '.join(found[:20])}); "
        "--text-field and --summary-field name other columns"
    )
