"""Token ids, and what training learnt about how each token is written."""

from collections.abc import Iterable
from functools import cached_property
from itertools import repeat

import msgspec
import numpy as np
from numpy.typing import NDArray

from keygist.features.knowledge import KnowledgeBase
from keygist.text.words import stem

PAD, UNKNOWN, START, END = range(4)
SPECIALS = ("<pad>", "<unk>", "<s>", "</s>")
OTHER_FIELD = ""  # stands for all the rare ones


class Vocabulary(msgspec.Struct, forbid_unknown_fields=True, dict=True):
    """Ids below `writable` can be generated; the rest can only be read and copied."""

    keys: list[str]
    writable: int
    capitals: dict[str, str] = {}  # the usual spelling of words that are seldom in lower case
    unsure: list[str] = []  # words never seen in a cased text, which may be names
    fields: dict[str, int] = {}  # of records, with how much of each a text usually tells
    base: KnowledgeBase | None = None  # a linker's

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.keys)}

    @cached_property
    def _unsure(self) -> frozenset[str]:
        return frozenset(self.unsure)

    @cached_property
    def _field_ids(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.fields, UNKNOWN + 1)}

    def field_id(self, key: str) -> int:
        return self._field_ids.get(key, UNKNOWN)

    def look_up(self, words: Iterable[str]) -> NDArray[np.int64]:
        return np.fromiter(map(self.ids.get, words, repeat(UNKNOWN)), np.int64)

    def is_common(self, word: str) -> bool:
        """Whether running text mostly has this folded word in lower case, so it is no name."""
        return word in self.ids and word not in self.capitals and word not in self._unsure

    def stem_ids(self) -> list[int]:
        """For each id, the first id with the same stem."""
        first: dict[str, int] = {}
        return [first.setdefault(stem(key), index) for index, key in enumerate(self.keys)]


class ExtendedVocabulary:
    """One document's view: its unknown tokens take the ids after the vocabulary's."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known = vocabulary
        self._extra_ids: dict[str, int] = {}
        self._extra_keys: list[str] = []

    def encode(self, keys: Iterable[str]) -> list[int]:
        known = self._known.ids
        return [known.get(key) or self._extend(key) for key in keys]

    def key(self, token_id: int) -> str:
        keys = self._known.keys
        return keys[token_id] if token_id < len(keys) else self._extra_keys[token_id - len(keys)]

    def _extend(self, key: str) -> int:
        if key not in self._extra_ids:
            self._extra_ids[key] = len(self._known) + len(self._extra_keys)
            self._extra_keys.append(key)
        return self._extra_ids[key]
