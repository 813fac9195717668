"""What `dca` reads of a mention before any link is made: its context and its candidates."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from keygist.features.batch import Arrays, pad
from keygist.features.knowledge import KnowledgeBase, name_key
from keygist.features.vocabulary import END, START, UNKNOWN, Vocabulary
from keygist.text.mentions import Mention
from keygist.text.script import fold
from keygist.text.stopwords import STOPWORDS
from keygist.text.words import MARK, Word, iter_words

MOST_CANDIDATES, CONTEXT, OPENING, TITLE = 50, 100, 8, 6  # the last three count words
HISTORY, CUES = 5, 20  # the first cues come from the training set's answers
OF_MENTIONS = ("words", "opening", "beside", "type")
_LEAST_PRIOR = 1e-4
_QUALIFIER = re.compile(r"\s*[(（].*[)）]$|, .*")
_START = attrgetter("start")


class Title(NamedTuple):
    key: str
    bare: str  # the key without a qualifier, as in `Mercury (planet)` or `Perth, Scotland`
    words: tuple[str, ...]
    dated: bool


@lru_cache(maxsize=1 << 16)
def title_of(name: str) -> Title:
    spaced = fold(name.replace("_", " "))
    words, bare = list(iter_words(spaced)), _QUALIFIER.sub("", spaced)
    key, content = name_key(words), tuple(word.text for word in words if _counts(word))
    dated = any(map(str.isdigit, key))
    return Title(key, key if bare == spaced else name_key(iter_words(bare)), content, dated)


def _counts(word: Word) -> bool:
    return word.tag != MARK and word.text not in STOPWORDS


class MentionReader:
    """One document's. With `counted`, its own references are taken out of the base's history."""

    def __init__(self, text: str, vocabulary: Vocabulary, counted: Sequence[Mention] = ()) -> None:
        assert vocabulary.base
        self.text, self._folded, self.vocabulary = text, fold(text), vocabulary
        self.base: KnowledgeBase = vocabulary.base
        self.words = list(iter_words(self._folded))
        self._content = [word for word in self.words if _counts(word)]
        self._ids = vocabulary.look_up(word.text for word in self._content)
        self._present = {word.text for word in self._content}
        self._own = self.answers(counted)

    def key(self, mention: Mention) -> str:
        return title_of(self.text[mention.start : mention.end]).key

    def candidates(self, mention: Mention) -> dict[str, float]:
        """Likeliest first. Without priors, each has its share of their popularity."""
        base, given = self.base, mention.candidates
        if given is None:
            given = {base.names[each]: None for each in base.aliases.get(self.key(mention), ())}
        priors = {name: prior for name, prior in given.items() if prior is not None}
        if len(priors) < len(given):
            priors = {name: 1.0 + base.popularity[base.ids.get(name, UNKNOWN)] for name in given}
        total = sum(priors.values()) or 1
        ranked = sorted(priors, key=lambda name: (-priors[name], name))[:MOST_CANDIDATES]
        return {name: priors[name] / total for name in ranked}

    def answers(self, mentions: Sequence[Mention]) -> set[tuple[str, int]]:
        """What a training document adds to the counts: (name, entity), and under the names `+`
        and `?`, the entities that were chosen and offered.
        """
        found, ids = set(), self.base.ids
        for mention in mentions:
            if mention.entity in ids:
                found |= {(name, ids[mention.entity]) for name in (self.key(mention), "+")}
                found |= {("?", ids[name]) for name in self.candidates(mention) if name in ids}
        return found

    def arrays(self, mention: Mention, candidates: dict[str, float]) -> Arrays:
        """Those in OF_MENTIONS are flat; the rest have a row for each candidate."""
        base, content = self.base, self._content
        ids = [base.ids.get(name, UNKNOWN) for name in candidates]
        first, last = (bisect_left(content, at, key=_START) for at in (mention.start, mention.end))
        near = self._ids[max(0, first - CONTEXT // 2) : first], self._ids[last:][: CONTEXT // 2]
        own = title_of(self.text[mention.start : mention.end])
        titles = list(map(title_of, candidates))
        others = [[word for word in title.words if word not in own.words] for title in titles]
        known = self.vocabulary.ids
        extra = [[known.get(word, UNKNOWN) for word in words[-TITLE:]] for words in others]
        priors = np.array(list(candidates.values()), np.float32)
        cues = [
            self._history(own.key, ids),
            self._naming(own, titles, others),
            self._standing(ids, priors),
        ]
        kind = base.type_names.index(mention.type) if mention.type in base.type_names else 0
        return {
            "words": _fixed(np.concatenate(near), CONTEXT),
            "opening": _fixed(self._ids, OPENING),
            "beside": self._beside(mention),
            "type": np.array([kind]),
            "candidates": np.array(ids),
            "priors": priors.clip(min=_LEAST_PRIOR),
            "types": np.array([base.types[each] for each in ids]),
            "titles": np.array([words + [0] * (TITLE - len(words)) for words in extra]),
            "cues": np.hstack(cues, dtype=np.float32),
        } | (
            {"descriptions": np.array([base.descriptions[i] for i in ids])}
            if base.descriptions
            else {}
        )

    def _beside(self, mention: Mention) -> np.ndarray:
        """Two words or marks before it and two after; END past its line, START for a number."""
        words, ids = self.words, np.full(4, END)
        first, last = (bisect_left(words, at, key=_START) for at in (mention.start, mention.end))
        for slot, at in enumerate((first - 2, first - 1, last, last + 1)):
            if 0 <= at < len(words):
                word = words[at]
                ends = min(word.end, mention.end), max(word.start, mention.start)
                if self._folded.find("\n", *ends) < 0:
                    known = self.vocabulary.ids.get(word.text, UNKNOWN)
                    ids[slot] = START if word.text[0].isdigit() else known
        return ids

    def _history(self, key: str, ids: list[int]) -> np.ndarray:
        base, own = self.base, self._own
        tables = (key, base.history.get(key, {})), ("+", base.chosen), ("?", base.offered)
        meant, chosen, offered = np.array(
            [[table.get(i, 0) - ((name, i) in own) for i in ids] for name, table in tables]
        ).clip(min=0)
        counts = np.log1p([meant, meant.sum() - meant, chosen, np.maximum(offered - chosen, 0)])
        return np.column_stack([*counts / 2, meant / (meant.sum() + 1)])

    def _naming(self, own: Title, titles: list[Title], others: list[list[str]]) -> np.ndarray:
        present, size = self._present, max(1, len(own.words))
        rows = [
            (
                title.key == own.key,
                title.bare == own.key,
                title.bare != title.key,
                title.dated,
                title.words[-1:] == own.words[-1:],
                (len(title.words) - len(other)) / size,
                math.log1p(len(other)),
                sum(word in present for word in other) / (len(other) or 1),
            )
            for title, other in zip(titles, others, strict=True)
        ]
        return np.array(rows, np.float32)

    def _standing(self, ids: list[int], priors: np.ndarray) -> np.ndarray:
        degrees = np.log1p(self.base.degrees[ids]) / 3
        popularity = np.log1p([self.base.popularity[each] for each in ids]) / 5
        shared = np.full(len(ids), math.log(len(ids)) / 2)
        best = priors / priors.max().clip(min=_LEAST_PRIOR)
        known = np.array(ids) != UNKNOWN
        return np.column_stack(
            [degrees, degrees - degrees.max(), popularity, priors, best, shared, known]
        )


def _fixed(ids: np.ndarray, size: int) -> np.ndarray:
    padded = np.zeros(size, np.int64)
    padded[: len(ids)] = ids[:size]
    return padded


def stack_mentions(mentions: Sequence[Arrays]) -> Arrays:
    """Each array gets a first axis of mentions."""
    kinds = {"i": np.int64, "f": np.float32}
    return {
        name: pad([each[name] for each in mentions], kinds[first.dtype.kind])
        for name, first in mentions[0].items()
    }
