"""Examples made of arrays, in memory-mapped files; and a scorer's batches of them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import msgspec
import numpy as np

from keygist.features.batch import Arrays
from keygist.features.tables import Ints, concatenate
from keygist.training.batches import WHOLE

_LAYOUT, _SIZES = "layout.json", "sizes.bin"


def write_tables(examples: Iterable[Arrays], folder: Path) -> int:
    """Returns the number of examples. Each column goes to its own file, 32 bits a value."""
    folder.mkdir(parents=True, exist_ok=True)
    layout: dict[str, tuple[str, tuple[int, ...]]] = {}
    count = 0
    with ExitStack() as stack:
        sizes = stack.enter_context((folder / _SIZES).open("wb"))
        for example in examples:
            if not count:
                layout = {n: (a.dtype.kind + "4", a.shape[1:]) for n, a in example.items()}
                files = {name: stack.enter_context((folder / name).open("wb")) for name in layout}
            for name, (kind, _) in layout.items():
                files[name].write(example[name].astype(kind).tobytes())
            sizes.write(np.array([len(example[name]) for name in layout], np.int64).tobytes())
            count += 1
    (folder / _LAYOUT).write_bytes(msgspec.json.encode(layout))
    return count


class Tables:
    """What `write_tables` wrote."""

    def __init__(self, folder: Path) -> None:
        layout = msgspec.json.decode((folder / _LAYOUT).read_bytes())
        self.columns = {
            name: np.asarray(np.memmap(folder / name, kind, "r")).reshape(-1, *shape)
            for name, (kind, shape) in layout.items()
        }
        sizes = np.fromfile(folder / _SIZES, np.int64).reshape(-1, len(layout))
        self._bounds = np.vstack([np.zeros_like(sizes[0]), sizes.cumsum(0)])

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, index: int) -> Arrays:
        starts, ends = self._bounds[index : index + 2].tolist()
        return {n: c[a:b] for (n, c), a, b in zip(self.columns.items(), starts, ends, strict=True)}

    def sizes(self, name: str) -> Ints:
        return np.diff(self._bounds[:, list(self.columns).index(name)])


class TableBatches:
    """Each batch depends on the seed and its step alone, which makes resuming exact."""

    def __init__(self, folder: Path, size: int, seed: int) -> None:
        self._tables, self._seed = Tables(folder), seed
        self.examples, self.per_epoch = len(self._tables), -(-len(self._tables) // size)
        self._epoch: tuple[int, Ints] = (-1, np.arange(0))

    def for_step(self, step: int, done: float = 0.0, share: slice = WHOLE) -> Arrays:
        epoch, index = divmod(step, self.per_epoch)
        if self._epoch[0] != epoch:
            self._epoch = (
                epoch,
                np.random.default_rng([self._seed, epoch]).permutation(self.examples),
            )
        rows = self._epoch[1][index :: self.per_epoch][share]
        return self._batch(rows) if len(rows) else {}

    def plain(self) -> Iterator[Arrays]:
        return map(self._batch, np.array_split(np.arange(self.examples), self.per_epoch))

    def _batch(self, rows: Ints) -> Arrays:
        batch = concatenate([self._tables[row] for row in rows])
        return {n: a.astype(np.int64) if a.dtype.kind == "i" else a for n, a in batch.items()}
