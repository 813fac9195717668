"""Documents of sentence pairs as arrays, and the batches of `hm-gdc`'s two training steps."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np

from keygist.config import ModelConfig
from keygist.features.batch import Arrays, pad
from keygist.features.tokenizer import Tokenizer
from keygist.features.translation import FLIP, cut_runs, target_keys
from keygist.features.vocabulary import END, ExtendedVocabulary
from keygist.runtime.folder import Blueprint
from keygist.text.script import fold
from keygist.training.batches import WHOLE, Rows, pooled_batches, share_of
from keygist.training.corpus import Lexicon
from keygist.training.pairs import Example
from keygist.training.table_corpus import Tables

_GRAINS = (3, 2)  # tokens by which a batch's sources, and its targets, may differ
_FUNCTION_WORDS = 100  # ids, which go by frequency: no glossary holds these


def count_pairs(examples: Iterable[Example], tokenizer: Tokenizer) -> Lexicon:
    lexicon = Lexicon()
    for document, references, _ in examples:
        folded = fold(document.text)
        for (_, start, end), reference in zip(document.parts(), references, strict=True):
            target = list(tokenizer.tokens(fold(reference)))
            lexicon.count(list(tokenizer.tokens(folded, start, end)), target)
            lexicon.count_spellings(reference, target)
    lexicon.in_targets[FLIP] = lexicon.in_targets.total()
    return lexicon


def encode_pairs(examples: Iterable[Example], blueprint: Blueprint) -> Iterator[Arrays]:
    """A pair that does not fit is passed over: cut short, its sides would not match."""
    config, vocabulary, tokenizer = blueprint
    for document, references, _ in examples:
        ids, sources, targets = ExtendedVocabulary(vocabulary), [], []
        for (_, start, end), reference in zip(document.parts(), references, strict=True):
            source = tokenizer.keys(document.text[start:end])
            target = target_keys(reference, tokenizer, vocabulary)
            if 0 < len(source) <= config.text.window and 0 < len(target) <= config.text.max_output:
                sources.append(ids.encode(source))
                targets.append([*ids.encode(target), END])
        if sources:
            yield {
                "source": np.concatenate(sources),
                "target": np.concatenate(targets),
                "lengths": np.array([list(map(len, sources)), list(map(len, targets))]).T,
            }


class TranslationBatches:
    """Single sentences of like length at first, and then runs. Each depends on its step alone."""

    def __init__(self, folder: Path, config: ModelConfig) -> None:
        tables, self._settings = Tables(folder), config.training
        self._columns, self._lengths = tables.columns, tables.columns["lengths"]  # [pairs, 2]
        self._ends = self._lengths.cumsum(0, dtype=np.int64)
        sizes = tables.sizes("lengths").tolist()
        runs = [
            (first + run.start, len(run))
            for first, size in zip(accumulate(sizes, initial=0), sizes, strict=False)
            for run in cut_runs(size, config.text.run)
        ]
        self._runs = np.array(runs)  # [runs, 2]: the first pair, and how many
        self.examples = len(self._lengths)
        self.per_epoch = -(-self.examples // self._settings.batch_size)
        self._epoch: tuple[tuple[int, bool], list[Rows]] = ((-1, False), [])

    def for_step(self, step: int, done: float = 0.0, share: slice = WHOLE) -> Arrays:
        alone, seed = done < self._settings.context_from, self._settings.seed
        epoch, index = divmod(step, self.per_epoch)
        if self._epoch[0] != (epoch, alone):
            random = np.random.default_rng([seed, 0, epoch])
            self._epoch = (epoch, alone), self._singles(random) if alone else self._groups(random)
        runs = self._epoch[1][index % len(self._epoch[1])]
        batch = self._arrays(runs, np.random.default_rng([seed, 1, step]))
        return share_of(batch | {"alone": np.ones(len(runs), bool)} if alone else batch, share)

    def plain(self) -> Iterator[Arrays]:
        return (self._arrays(runs, None) for runs in self._groups(np.random.default_rng(0)))

    def _singles(self, random: np.random.Generator) -> list[Rows]:
        sources, targets = self._lengths.T
        batches = pooled_batches(sources, targets, self._settings.batch_size, random, _GRAINS)
        return [np.column_stack([rows, np.ones_like(rows)]) for rows in batches]

    def _groups(self, random: np.random.Generator) -> list[Rows]:
        """Runs of like size, with about `batch_size` sentences in all."""
        runs = random.permutation(self._runs)
        runs = runs[runs[:, 1].argsort(kind="stable")]
        numbers = (runs[:, 1].cumsum() - 1) // self._settings.batch_size
        groups = np.split(runs, np.flatnonzero(np.diff(numbers)) + 1)
        return [groups[index] for index in random.permutation(len(groups))]

    def _arrays(self, runs: Rows, random: np.random.Generator | None) -> Arrays:
        real = np.arange(runs[:, 1].max()) < runs[:, 1:]  # [R, N]
        rows = (runs[:, :1] + np.arange(real.shape[1]))[real]
        sources, targets = (
            [
                self._columns[name][end - length : end]
                for end, length in zip(self._ends[rows, at], self._lengths[rows, at], strict=True)
            ]
            for at, name in enumerate(("source", "target"))
        )
        if random:
            for index in np.flatnonzero(random.random(len(rows)) < self._settings.hints):
                sources[index] = np.append(sources[index], _hint(targets[index], random))
        batch = {}
        for name, padded in (("source", pad(sources)), ("target", pad(targets))):
            batch[name] = np.zeros((*real.shape, padded.shape[1]), np.int64)
            batch[name][real] = padded
        return batch


def _hint(target: Rows, random: np.random.Generator) -> Rows:
    """A rare word or two of the target. A required phrase follows its source just so."""
    if (weights := np.log1p(target // _FUNCTION_WORDS)).any():
        first = random.choice(len(target), p=weights / weights.sum())
        return target[first : first + 1 + (weights[first + 1] > 0)]
    return target[:0]
