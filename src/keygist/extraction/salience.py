"""What each sentence would add to a summary, of one document or of several."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from keygist.features.batch import Arrays
from keygist.features.sentences import SentenceTables
from keygist.features.tables import Floats, Ints, concatenate, group, number
from keygist.text.words import stem

_BIGRAM_WEIGHT = 1.5


class Salience(NamedTuple):
    """The names of features.sentences. A scorer of sentences alone leaves the chances at zero."""

    forms: list[str]
    arrays: Arrays  # with `sentence.chance`, `word.chance`, `word.again` and `bigram.chance`

    def stems(self) -> list[str]:
        return list(map(stem, self.forms))

    @classmethod
    def of(cls, tables: SentenceTables, logits: Arrays) -> Salience:
        arrays = {name: a for name, a in tables.arrays.items() if not name.endswith(".features")}
        chances = {
            name: 1 / (1 + np.exp(-a.clip(-30, 10), dtype=float)) for name, a in logits.items()
        }
        words = chances.get("word", np.zeros((len(tables.forms), 2)))
        arrays["sentence.chance"] = chances["sentence"]
        arrays["word.chance"], arrays["word.again"] = words.T
        arrays["bigram.chance"] = chances.get("bigram", np.zeros(len(arrays["bigram.left_word"])))
        return cls(tables.forms, arrays)

    @classmethod
    def merged(cls, parts: Sequence[Salience]) -> Salience:
        """A word's chances add up, so that what several documents stress comes first."""
        if len(parts) == 1:
            return parts[0]
        arrays = concatenate([part._levelled() for part in parts])
        forms = list(chain.from_iterable(part.forms for part in parts))
        stems, words = number(list(map(stem, forms)))
        left, right = words[arrays["bigram.left_word"]], words[arrays["bigram.right_word"]]
        bigram_firsts, bigrams = group(left * len(stems) + right)
        arrays["cell.word"] = words[arrays["cell.word"]]
        arrays["token.bigram"] = bigrams[arrays["token.bigram"]]
        arrays["bigram.right_word"] = right[bigram_firsts]
        for table, groups in (("word", words), ("bigram", bigrams)):
            # Less than their sum, or a topic that one document alone has would be drowned.
            sums = np.bincount(groups, arrays[f"{table}.chance"])
            arrays[f"{table}.chance"] = sums / np.sqrt(np.bincount(groups))
        firsts = group(words)[0]
        arrays |= {name: arrays[name][firsts] for name in ("word.again", "word.weight", "word.id")}
        return cls([forms[first] for first in firsts], arrays)

    def _levelled(self) -> Arrays:
        """Chances are higher in some kinds of text; here each document's best counts the same."""
        coverage, sentences = Coverage(self), self.arrays["sentence.chance"]
        scale = 0.6 / ((coverage.gains() / (coverage.sizes + 5)).max() or 1)
        return self.arrays | {
            "sentence.chance": 0.3 * sentences / sentences.max(),
            **{name: self.arrays[name] * scale for name in ("word.chance", "bigram.chance")},
        }


class Coverage:
    """The expected overlap with a reference that each sentence adds to those taken so far."""

    def __init__(self, salience: Salience) -> None:
        self._arrays = arrays = salience.arrays
        self._word, self._sentence = arrays["cell.word"], arrays["cell.sentence"]
        self._bigram, self._token_sentence = arrays["token.bigram"], arrays["token.sentence"]
        weight, again = arrays["word.weight"], arrays["word.again"][self._word]
        self.sizes: Floats = np.bincount(self._sentence, arrays["cell.count"] * weight[self._word])
        # A word's k-th use is matched with chance p q^(k-1).
        self._decay = again ** arrays["cell.count"]
        self._uses = (1 - self._decay) / (1 - again)
        self._word_value = arrays["word.chance"] * weight
        self._bigram_value = (
            _BIGRAM_WEIGHT * arrays["bigram.chance"] * weight[arrays["bigram.right_word"]]
        )
        self._said = np.zeros(len(self._bigram_value))

    def gains(self) -> Floats:
        words = np.bincount(self._sentence, self._word_value[self._word] * self._uses)
        return words + np.bincount(self._token_sentence, self._bigram_value[self._bigram])

    def repeated(self) -> Floats:
        """The share of each sentence's word pairs that have been said."""
        said = np.bincount(self._token_sentence, self._said[self._bigram])
        return said / self._arrays["sentence.length"]

    def repeats(self, sentence: int) -> float:
        return float(self._said[self._bigram[_run(self._token_sentence, sentence)]].mean())

    def take(self, sentence: int) -> None:
        cells = _run(self._sentence, sentence)
        bigrams = self._bigram[_run(self._token_sentence, sentence)]
        self._word_value[self._word[cells]] *= self._decay[cells]
        self._bigram_value[bigrams], self._said[bigrams] = 0, 1


def _run(sorted_values: Ints, value: int) -> slice:
    return slice(*sorted_values.searchsorted((value, value + 1)))
