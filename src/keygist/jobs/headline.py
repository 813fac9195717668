"""One line for each document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, overload

from keygist.errors import KeygistError
from keygist.io.fields import located, source_text
from keygist.io.rows import Row, python_row
from keygist.jobs.models import load
from keygist.jobs.options import Options, make_options
from keygist.result import Result
from keygist.runtime.model import Request
from keygist.text.script import detect_language

Document = str | Mapping[str, Any]

# Rows are decoded in chunks: enough to fill batches of equal length, in bounded memory.
_CHUNK_ROWS, _CHUNK_CHARS = 512, 8_000_000


@overload
def headline(documents: Document, **options: Any) -> Result: ...
@overload
def headline(documents: Iterable[Document], **options: Any) -> list[Result]: ...
def headline(documents: Document | Iterable[Document], **options: Any) -> Result | list[Result]:
    """Write a headline for a string or a row, or one for each item of any other iterable.

    The options are `model`, `focus`, `require`, `avoid`, one of `sentences`, `words` and `chars`,
    `style`, `beam`, `count`, `raw`, `threads` and `device`. A bad single document raises
    `KeygistError`; in a batch, its result has an `error` and the others go on.
    """
    if hasattr(documents, "columns"):  # iterating over a data frame gives its column names
        raise KeygistError("pass a data frame's text column, or its rows as dictionaries")
    if isinstance(documents, Iterable) and not isinstance(documents, str | bytes | Mapping):
        rows = (python_row(item, number) for number, item in enumerate(documents, 1))
        return list(headline_rows(rows, make_options(options)))
    [result] = headline_rows([python_row(documents, 1)._replace(place="")], make_options(options))
    if result.error:
        raise KeygistError(result.error)
    return result


def headline_rows(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    """Results in input order, a chunk at a time."""
    guidance = options.guidance()
    chosen = None if options.model is None else load(options.model)

    def request(row: Row) -> Request | Result:
        try:
            return Request(row.id, located(row, source_text), located(row, guidance.plus))
        except KeygistError as error:
            return Result(row.id, error=str(error))

    for chunk in _chunks(map(request, rows)):
        groups: dict[str, dict[int, Request]] = defaultdict(dict)
        for index, item in enumerate(chunk):
            if isinstance(item, Request):
                groups["" if chosen else detect_language(item.text)][index] = item
        for language, group in groups.items():
            model = chosen or load(f"headline-{language}")
            results = model.generate(
                list(group.values()), options.beam, options.count or 1, options.raw, options.threads
            )
            for index, result in zip(group, results, strict=True):
                chunk[index] = result
        yield from (item for item in chunk if isinstance(item, Result))


def _chunks(items: Iterable[Request | Result]) -> Iterator[list[Request | Result]]:
    chunk: list[Request | Result] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += len(item.text) if isinstance(item, Request) else 0
        if len(chunk) == _CHUNK_ROWS or size > _CHUNK_CHARS:
            yield chunk
            chunk, size = [], 0
    yield chunk
