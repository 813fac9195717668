"""What a scorer reads: flat tables, each column an array named `TABLE.COLUMN`.

A column whose name ends in a table's name, such as `bigram.left_word`, holds row numbers of that
table. So the tables of several documents join into a batch with no padding.
"""

import zlib
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keygist.features.batch import Arrays

Ints = NDArray[np.int64]
Floats = NDArray[Any]  # NumPy's stubs take a weighted `bincount` for integers
Flags = NDArray[np.bool_]

# That each table's rows are hashed into; see layers.tables.History.
BUCKETS = {"word": 1 << 17, "bigram": 1 << 18, "sentence": 1 << 17, "phrase": 1 << 18}
PRIME = np.int64(1_000_003)


def word_hash(word: str) -> int:
    """31 bits, the same in every process."""
    return zlib.crc32(word.encode()) >> 1


def concatenate(documents: Sequence[Arrays]) -> Arrays:
    names = list(documents[0])
    sizes = {name.split(".")[0]: [len(tables[name]) for tables in documents] for name in names}
    batch = {}
    for name in names:
        table, column = name.split(".")
        batch[name] = np.concatenate([tables[name] for tables in documents])
        if (target := column.split("_")[-1]) in sizes:
            starts = np.cumsum(sizes[target]) - sizes[target]
            batch[name] += np.repeat(starts, sizes[table])
    return batch


def number[Key: Hashable](items: Sequence[Key]) -> tuple[list[Key], Ints]:
    """The distinct items in order of appearance, and each item's index among them."""
    distinct = list(dict.fromkeys(items))
    indices = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(indices.__getitem__, items), np.int64, len(items))


def group(keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """Equal keys make a group: each group's first position, and each position's group."""
    order = keys.argsort()  # a stable sort takes several times as long
    ordered = keys[order]
    opens = np.ones(len(keys), bool)
    opens[1:] = ordered[1:] != ordered[:-1]
    groups = np.empty(len(keys), np.int64)
    groups[order] = opens.cumsum() - 1
    return np.minimum.reduceat(order, np.flatnonzero(opens)), groups


def columns(rows: int, *values: Any) -> NDArray[np.float32]:
    """[rows, len(values)], from arrays and from constants."""
    table = np.empty((len(values), rows), np.float32)
    for index, value in enumerate(values):
        table[index] = value
    return np.ascontiguousarray(table.T)
