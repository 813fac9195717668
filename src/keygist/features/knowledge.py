"""A linker's knowledge base. Ids 0 and 1 are padding and the unknown entity."""

from collections.abc import Iterable
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from keygist.text.words import Word

Ints = NDArray[np.int64]
FIRST_ENTITY = 2
TYPES = 16  # ids of the commonest types; 0 is for none, and for any other


class KnowledgeBase(msgspec.Struct, forbid_unknown_fields=True, dict=True):
    """Each list but `sources` has an item for each id. The best-known entities come first."""

    names: list[str]
    types: list[int]
    popularity: list[int]
    incoming: list[int]  # how many entities link to each
    sources: list[int]  # those entities, end to end, ascending for each
    aliases: dict[str, list[int]]  # by `name_key`
    type_names: list[str]
    descriptions: list[list[int]] = []  # word ids, if the model reads them
    # Counts of training documents: for a name, each entity it meant; for an entity, these two.
    history: dict[str, dict[int, int]] = {}
    chosen: dict[int, int] = {}
    offered: dict[int, int] = {}

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names) if name}

    @cached_property
    def _edges(self) -> Ints:
        """target * entities + source, ascending, and then one past them all."""
        size = len(self.names)
        targets = np.repeat(np.arange(size), self.incoming)
        return np.append(targets * size + np.array(self.sources, np.int64), size * size)

    @cached_property
    def degrees(self) -> Ints:
        size = len(self.names)
        return np.bincount(self._edges[:-1] % size, minlength=size) + np.array(self.incoming)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *self.incoming])

    def links_to(self, sources: Ints, targets: Ints) -> NDArray[np.bool_]:
        wanted = targets * len(self.names) + sources
        return np.equal(self._edges[self._edges.searchsorted(wanted)], wanted)

    def neighbours(self, entities: Ints, most: int) -> Ints:
        """[..., most]: the best-known entities that link to each, padded with 0."""
        places = self._starts[entities][..., None] + np.arange(most)
        real = places < self._starts[entities + 1][..., None]
        return np.where(real, self._edges[places * real] % len(self.names), 0)


def name_key(words: Iterable[Word]) -> str:
    """The same for any case, script or spacing of a name, with or without full stops."""
    return "".join(word.text for word in words).replace(".", "")
