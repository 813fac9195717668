"""Rows in blocks, as they are sent to other processes."""

from collections.abc import Iterable, Iterator

from keygist.io.rows import Row
from keygist.jobs.batching import chunks

BLOCK_ROWS, _BLOCK_CHARS = 256, 500_000


def blocks(rows: Iterable[Row], workers: int) -> Iterator[list[Row]]:
    """The first are small, so that a few long documents are shared out too. The last is empty."""
    rows, size = iter(rows), 1
    while True:
        for _ in range(workers):
            yield (block := next(chunks(rows, size, _BLOCK_CHARS, _chars)))
            if not block:
                return
        size = min(2 * size, BLOCK_ROWS)


def _chars(row: Row) -> int:
    return sum(len(cell if isinstance(cell, str) else repr(cell)) for cell in row.fields.values())
