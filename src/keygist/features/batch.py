"""Padding documents into the arrays that a model's `encode` reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

# A length in whole SIMD registers keeps sums in the same order however a row is padded, and
# few distinct shapes let PyTorch reuse its LSTM kernels.
SOURCE_MULTIPLE, VERTEX_MULTIPLE = 8, 16
_TYPES = {"i": np.int64, "f": np.float32}


def pad(rows: Sequence[Any], dtype: type = np.int64, multiple: int = 1) -> NDArray[Any]:
    """Rows of shape [length, ...] -> [B, longest, ...], filled with zeros, the id of padding."""
    longest = -(-max(map(len, rows)) // multiple) * multiple
    padded: NDArray[Any] = np.zeros((len(rows), longest, *np.shape(rows[0])[1:]), dtype)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def pad_structures(structures: Sequence[Arrays]) -> Arrays:
    """Of records or graphs; see features.record and features.article."""
    return {
        name: pad([each[name] for each in structures], _TYPES[first.dtype.kind], _multiple(name))
        for name, first in structures[0].items()
    }


def padded_lengths(tokens: int, structure: Arrays) -> tuple[int, ...]:
    """Equal for documents that are padded alike, alone or together."""
    lengths = {"source": tokens} | {name: len(array) for name, array in structure.items()}
    return tuple(-(-length // _multiple(name)) for name, length in lengths.items())


def _multiple(name: str) -> int:
    return VERTEX_MULTIPLE if name in ("kinds", "members", "edges") else SOURCE_MULTIPLE


def source_arrays(
    ids: Sequence[Any],
    traits: Sequence[Any],
    focus: Sequence[Any],
    style: Any,
    closeness: Any,
    ranked: Sequence[Any] = (),
) -> Arrays:
    return {
        # [B, n], 1 on TextRank's keywords
        **({"ranked": pad(ranked, np.float32, SOURCE_MULTIPLE)} if ranked else {}),
        "source": pad(ids, multiple=SOURCE_MULTIPLE),  # [B, n], extended ids
        **({"traits": pad(traits, multiple=SOURCE_MULTIPLE)} if traits else {}),  # [B, n, COLUMNS]
        "focus": pad(focus, np.float32, SOURCE_MULTIPLE),  # [B, n], 1 on the user's keywords
        "style": np.asarray(style, np.int64),  # [B]
        "closeness": np.asarray(closeness, np.float32),  # [B]
    }
