"""Batches of records or articles. Each depends on the seed and its step alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from keygist.config import TrainingSettings
from keygist.features.batch import SOURCE_MULTIPLE, Arrays, pad, pad_structures
from keygist.training.batches import WHOLE, Rows, pooled_batches, share_of
from keygist.training.table_corpus import Tables

_HIDDEN = 1 << 24  # added to an id, it makes an unknown word that can still be copied
_NOT_STRUCTURE = ("source", "target", "lengths", "hideable")
_JITTER = 0.3  # of a target's length, so that its group changes from epoch to epoch


class StructuredBatches:
    """A batch's row is a source with a group of its targets, which share its encoding."""

    def __init__(self, folder: Path, settings: TrainingSettings) -> None:
        self._tables, self._settings = Tables(folder), settings
        counts, self._lengths = self._tables.sizes("lengths"), self._tables.columns["lengths"]
        self._source_lengths = self._tables.sizes("source")
        self._ends = self._lengths.cumsum(dtype=np.int64)
        self._owners = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(self._owners)) - (counts.cumsum() - counts)[self._owners]
        # A source's targets are cut into as few groups as `references` allows, of even sizes.
        groups = -(-counts // settings.references)
        numbers = places * groups[self._owners] // counts[self._owners]
        starts = np.flatnonzero((places == 0) | (np.diff(numbers, prepend=0) > 0))
        self._bounds = np.append(starts, len(places))
        self.examples, self.per_epoch = len(places), -(-len(starts) // settings.batch_size)
        self._epoch: tuple[int, Rows, list[Rows]] = (-1, starts, [])

    def for_step(self, step: int, done: float = 0.0, share: slice = WHOLE) -> Arrays:
        epoch, index = divmod(step, self.per_epoch)
        if self._epoch[0] != epoch:
            self._epoch = (
                epoch,
                *self._plan(np.random.default_rng([self._settings.seed, 0, epoch])),
            )
        _, order, batches = self._epoch
        random = np.random.default_rng([self._settings.seed, 1, step])
        return share_of(self._arrays(order, batches[index], random), share)

    def plain(self) -> Iterator[Arrays]:
        order, batches = self._plan(np.random.default_rng(0))
        return (self._arrays(order, groups, None) for groups in batches)

    def _plan(self, random: np.random.Generator) -> tuple[Rows, list[Rows]]:
        """The targets, in an order that puts like lengths in a group; and batches of groups."""
        jittered = self._lengths * random.uniform(1 - _JITTER, 1 + _JITTER, len(self._lengths))
        order, starts = np.lexsort([jittered, self._owners]), self._bounds[:-1]
        longest = np.maximum.reduceat(self._lengths[order], starts)
        sources = self._source_lengths[self._owners[starts]]
        return order, pooled_batches(sources, longest, self._settings.batch_size, random)

    def _arrays(self, order: Rows, groups: Rows, random: np.random.Generator | None) -> Arrays:
        chosen = [order[self._bounds[group] : self._bounds[group + 1]] for group in groups]
        rows = [self._tables[self._owners[targets[0]]] for targets in chosen]
        source = pad([row["source"] for row in rows], multiple=SOURCE_MULTIPLE)
        longest = self._lengths[np.concatenate(chosen)].max()
        target = np.zeros((len(rows), max(map(len, chosen)), longest), np.int64)
        for row, targets in enumerate(chosen):
            for slot, (end, length) in enumerate(
                zip(self._ends[targets], self._lengths[targets], strict=True)
            ):
                target[row, slot, :length] = self._tables.columns["target"][end - length : end]
        if random and "hideable" in rows[0]:
            hideable = pad([row["hideable"] for row in rows], multiple=SOURCE_MULTIPLE)
            drawn = random.random((len(rows), hideable.max() + 1)) < self._settings.hide_values
            hidden = np.where(np.take_along_axis(drawn, hideable, 1) & (hideable > 0), source, -1)
            source = source + _HIDDEN * (source[..., None] == hidden[:, None]).any(-1)
            target = target + _HIDDEN * (target[..., None] == hidden[:, None, None]).any(-1)
        structures = [{n: a for n, a in row.items() if n not in _NOT_STRUCTURE} for row in rows]
        return pad_structures(structures) | {
            "source": source,
            "target": target,
            "budget": target * 0,
        }
