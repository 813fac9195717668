"""How much of each field a reference tells.

Writers drop and garble fields. Shown which ones each reference keeps, a model learns to tell the
marked fields, and not to drop some at random. `describe` then marks those that are usually told.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from keygist.features.batch import Arrays
from keygist.features.passage import Passage
from keygist.features.record import ALWAYS, HINTED, TOLD, UNTOLD, Field
from keygist.features.vocabulary import OTHER_FIELD
from keygist.text.field_names import field_path, field_words
from keygist.text.stopwords import is_content
from keygist.text.tokens import Token
from keygist.text.words import iter_words, stem

# Of the references, the share that must reach a level for it to be a field's usual one.
_USUAL = {ALWAYS: 0.9, TOLD: 0.4, HINTED: 0.4, UNTOLD: 0.0}
_OTHERS_SHARE = 0.005  # of all fields, that must be rare for the unknown field to be learnt


class FieldCounts(NamedTuple):
    records: Counter[str]
    levels: dict[str, Counter[int]]

    def add(self, fields: Sequence[Field], by_reference: Sequence[Sequence[int]]) -> None:
        paths = [field_path(field.name) for field in fields]
        self.records.update({key for path in paths for key in path[-2:]})
        for path, levels in zip(paths, zip(*by_reference, strict=True), strict=True):
            self.levels.setdefault(path[-1], Counter()).update(levels)

    def usual_levels(self, least: int) -> dict[str, int]:
        """For the fields of at least so many records, commonest first."""
        ranked = sorted(self.records, key=lambda key: (-self.records[key], key))
        levels = {key: self.levels.get(key, Counter()) for key in ranked}
        rare = [key for key in ranked if self.records[key] < least]
        others = sum((levels.pop(key) for key in rare), Counter[int]())
        if sum(self.records[key] for key in rare) > _OTHERS_SHARE * self.records.total():
            levels[OTHER_FIELD] = others
        return {key: _usual(counts) for key, counts in levels.items()}


def _usual(counts: Counter[int]) -> int:
    def reaching(least: int) -> int:
        return sum(count for level, count in counts.items() if level >= least)

    total = max(1, counts.total())
    return next(level for level, share in _USUAL.items() if reaching(level) >= share * total)


def mention_levels(fields: Sequence[Field], target: Sequence[Token]) -> list[int]:
    written = {stem(token.key) for token in target}
    levels, text = [], _spaced(target)
    for name, tokens in fields:
        value = {stem(token.key) for token in tokens if is_content(token.word)}
        hinted = not (written.isdisjoint(value) and written.isdisjoint(_name_stems(name)))
        if value and value <= written:
            levels.append(ALWAYS if _spaced(tokens) in text else TOLD)
        else:
            levels.append(HINTED if hinted else UNTOLD)
    return levels


def _spaced(tokens: Sequence[Token]) -> str:
    return f" {' '.join(token.key for token in tokens)} "


def mention_arrays(passage: Passage, fields: Sequence[Field], target: Sequence[Token]) -> Arrays:
    """For each token: `mentions`; and `hideable`, its field's number if the target copies it."""
    keys = {token.key for token in target}
    rows: dict[int, tuple[int, int]] = {}
    levels = mention_levels(fields, target)
    for number, (field, level) in enumerate(zip(fields, levels, strict=True), 1):
        copied = all(token.key in keys for token in field.tokens if is_content(token.word))
        rows |= {t.start: (level, number * (copied and is_content(t.word))) for t in field.tokens}
    mentions, hideable = np.array([rows[token.start] for token in passage.tokens]).T
    return {"mentions": mentions.clip(max=TOLD), "hideable": hideable}


@lru_cache(maxsize=1 << 12)
def _name_stems(name: str) -> set[str]:
    words = iter_words(field_words(name.rpartition(".")[2]))
    return {stem(word.text) for word in words if is_content(word)}
