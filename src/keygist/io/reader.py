"""Files and folders to rows."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import IO, Any

from keygist.config import FORMATS
from keygist.errors import KeygistError
from keygist.io import files
from keygist.io.fields import located, source_document
from keygist.io.formats import box, docx, html, json_rows, lcsts, pdf, story, tables
from keygist.io.paths import (
    DOCUMENTS,
    PathLike,
    Source,
    bare_name,
    format_of,
    list_files,
    source_paths,
)
from keygist.io.records import with_table
from keygist.io.rows import Row, Wanted, field_name, make_row
from keygist.text.field_names import field_path

_OPENINGS = {
    "lcsts": lcsts.OPENING,
    "html": re.compile(r"(?i)\s*<(?:!doctype html|html[ >])"),
    "jsonl": re.compile(r'\s*\{ *"'),  # this and the next only where rows are expected
    "json": re.compile(r'\s*(?:\[\s*)?\{\s*"'),
}
_ARRAY = re.compile(r'\s*\[\s*\{\s*"')
_OPENING_CHARS = 1000
_REFERENCES = ("summary", "keywords", "comments", "target")


@dataclass(frozen=True)
class Reader:
    encoding: str | None = None
    format: str | None = None
    text_field: str | None = None
    summary_field: str | None = None
    needs: tuple[str, ...] = ("text", "sections")  # a table's header names one of these
    records: bool = False  # see Wanted
    expects_rows: bool = False  # so JSON is known by how it begins, as on standard input
    opened: Callable[[IO[bytes]], None] | None = None  # see files.open_bytes

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise KeygistError(f"`format` is one of {', '.join(FORMATS)}, not {self.format!r}")

    def for_records(self, fields: Iterable[str] = ()) -> Reader:
        """A header is known by a model's `fields`; or, with none given, by its references."""
        needs = ("table", *filter(None, fields)) if fields else ("summary", "summaries")
        return replace(self, needs=needs, records=True, expects_rows=True)

    def for_sentences(self) -> Reader:
        return replace(self, needs=(*self.needs, "sentences"))

    def each(self, paths: Iterable[str]) -> Iterator[Row]:
        """A file that cannot be read ends in a failed row, and the next file is still read."""
        for path in paths:
            try:
                yield from self.rows(path)
            except KeygistError as error:
                yield Row(path, "", {}, str(error))

    def rows(self, path: PathLike) -> Iterator[Row]:
        for file in list_files(path):
            yield from self.file_rows(file)

    def file_rows(self, name: str, content: bytes | None = None) -> Iterator[Row]:
        """With `content`, nothing is opened: `name` only tells the format, and is in messages."""
        empty = True
        for row in self._any_rows(name, content):
            empty = False
            yield row
        if empty and name != files.STDIN:
            raise KeygistError(f"{name}: empty, it has no rows")

    def labelled(self, source: Source) -> Iterator[Row]:
        """Rows with references. Two files pair line by line, and two folders by file name."""
        paths = source_paths(source)
        if len(paths) == 1:
            yield from replace(self, expects_rows=True).rows(paths[0])
            return
        by_name = all(map(os.path.isdir, paths))
        reader = self if by_name else replace(self, format="lines")
        boxed = (self.format or format_of(paths[0])) == "box"
        for text, reference in zip_longest(
            (self if boxed else reader).rows(paths[0]), reader.rows(paths[1])
        ):
            if text is None or reference is None:
                shorter, longer = paths if text is None else paths[::-1]
                raise KeygistError(
                    f"{shorter} ends before {longer}, at {(text or reference).place}"
                )
            if by_name and bare_name(text.id) != bare_name(reference.id):
                raise KeygistError(f"{text.place} and {reference.place} do not have the same name")
            summary = located(reference, source_document).text
            summary = box.unescaped(summary) if boxed else summary
            yield text._replace(fields=text.fields | dict.fromkeys(_REFERENCES, summary))

    def _any_rows(self, path: str, content: bytes | None) -> Iterator[Row]:
        name, kind = files.file_name(path), self.format or format_of(path)
        names = set(self.needs)
        for field, column in (("text", self.text_field), ("summary", self.summary_field)):
            if column and field in names:
                names = {field_path(column)[-1] if self.records else field_name(column)}
        wanted = Wanted(frozenset(names), self.records)
        with files.open_bytes(path, self.opened, content) as raw:
            head = raw.peek(5)
            if not head and path != files.STDIN:
                raise KeygistError(f"{name}: the file is empty")
            kind = "pdf" if head.startswith(b"%PDF-") and not self.format else kind
            if kind not in files.MAX_BYTES:
                stream = files.as_text(raw, name, self.encoding)
                yield from self._text_rows(stream, path, kind, wanted)
                return
            with files.as_seekable(raw, name, kind) as file:
                if kind == "pdf":
                    yield _document_row(path, pdf.pdf_fields(file, name))
                elif kind == "docx":
                    yield _document_row(path, docx.docx_fields(file))
                else:
                    read = tables.xlsx_rows if kind == "xlsx" else tables.parquet_rows
                    yield from map(self._renamed, read(file, name, wanted))

    def _text_rows(
        self, stream: IO[str], path: str, kind: str | None, wanted: Wanted
    ) -> Iterator[Row]:
        name, opening = files.file_name(path), stream.read(_OPENING_CHARS)
        kinds = list(_OPENINGS)[: None if path == files.STDIN or self.expects_rows else 2]
        kind = kind or next((each for each in kinds if _OPENINGS[each].match(opening)), "text")
        if kind in DOCUMENTS:
            text = opening + stream.read(files.MAX_DOCUMENT_CHARS + 1)
            files.check_size(len(text), name)
            if kind == "story":  # the corpus has some with highlights and no article
                yield Row(path, name, story.story_fields(text))
            else:
                fields = html.html_fields(text, name) if kind == "html" else {"text": text}
                yield _document_row(path, fields)
        elif kind == "json" or (kind == "jsonl" and _ARRAY.match(opening)):
            yield from map(self._renamed, json_rows.json_rows(opening, stream, name, wanted))
        else:
            first = io.StringIO(opening + stream.readline(files.MAX_DOCUMENT_CHARS + 1), newline="")
            lines = chain(files.iter_lines(first, name), files.iter_lines(stream, name))
            if kind == "lines":
                for number, line in enumerate(lines, 1):
                    yield make_row(line.rstrip("\r\n"), number, f"{name}, line {number}")
            elif kind == "csv":
                yield from map(self._renamed, tables.csv_rows(lines, name, wanted))
            elif kind == "jsonl":
                yield from map(self._renamed, json_rows.jsonl_rows(lines, name, wanted))
            else:
                read = lcsts.lcsts_rows if kind == "lcsts" else box.box_rows
                yield from map(self._renamed, read(lines, name))

    def _renamed(self, row: Row) -> Row:
        """The named columns become the usual fields, and are no longer read under their own."""
        given = {"text": self.text_field, "summary": self.summary_field}
        named = {field: field_name(column) for field, column in given.items() if column}
        if row.error or not named:
            return row
        fields = {key: value for key, value in row.fields.items() if key not in named.values()}
        for field, column in named.items():
            if column not in row.fields:
                found = ", ".join(map(str, row.columns))
                return row._replace(error=f"no `{column}` field (fields found: {found})")
            value = row.fields[column]
            one, many = (None, value) if isinstance(value, list) else (value, None)
            if field == "text":
                fields |= {"text": one, "sections": many}
            else:
                fields |= dict.fromkeys(_REFERENCES, value) | {"summary": one, "summaries": many}
        return row._replace(fields=fields)


def read(
    path: PathLike,
    *,
    encoding: str | None = None,
    format: str | None = None,
    text_field: str | None = None,
    summary_field: str | None = None,
    fields: Iterable[str] | None = None,
) -> Iterator[dict[str, Any]]:
    """The rows of a file or a folder, one at a time, as the jobs take them.

    For records, `fields` names one or more of their columns, and each row gets a `table`.
    """
    reader = Reader(encoding, format, text_field, summary_field)
    if fields:
        names = [fields] if isinstance(fields, str) else fields
        reader = reader.for_records([field_path(name)[-1] for name in names])
    for row in reader.rows(path):
        yield {**located(with_table(row) if fields else row, dict), "id": row.id}


def _document_row(path: str, fields: dict[str, Any]) -> Row:
    if path == files.STDIN:
        return Row(1, files.file_name(path), fields)
    if not (fields.get("sections") or fields["text"].strip()):
        raise KeygistError(f"{path}: empty, it has no text")
    return Row(path, path, fields)
