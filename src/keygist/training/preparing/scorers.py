"""Labelled sentences and phrases, for `summarize` and `keywords`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from rich.console import Console

from keygist.config import SCORERS, ModelConfig
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.tables import BUCKETS
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.models.extractive import TOPIC_WORDS
from keygist.runtime.folder import (
    Blueprint,
    read_weights,
    write_weights,
)
from keygist.text.script import fold
from keygist.training.batches import BatchSource
from keygist.training.labels import label_phrases, label_sentences
from keygist.training.pairs import Example
from keygist.training.preparing.common import (
    SPLITS,
    Files,
    announced,
)
from keygist.training.statistics import count_words, read_vectors
from keygist.training.table_corpus import TableBatches, Tables, write_tables


def prepare(
    folder: Path, files: Files, config: ModelConfig, base_folder: Path | None, console: Console
) -> None:
    if base_folder:
        vocabulary, weights = Blueprint.read(base_folder).vocabulary, read_weights(base_folder)
    else:
        weights = {}
        statistics = count_words(_texts(announced(files[0], console)), config.text)
        vocabulary = statistics.vocabulary
        if config.architecture != "global-local":
            weights["profile"] = statistics.profile()
        if config.architecture == "extractive":
            weights["topics"] = statistics.topics(config.network.embedding)[:TOPIC_WORDS]
        if config.network.vectors:
            weights["embedding.weight"] = read_vectors(
                config.network, len(vocabulary), lambda word: vocabulary.ids.get(fold(word))
            )
    for split, file in zip(SPLITS, files, strict=True):
        count = write_tables(_tables(announced(file, console), config, vocabulary), folder / split)
        if not count:
            raise KeygistError(f"{file.name}: no row has a reference whose words are in its text")
        console.print(file.describe(count))
    weights |= _counts(Tables(folder / "train").columns, config, weights)
    write_weights(folder, weights, int8=False)
    Blueprint(config, vocabulary, Tokenizer(config.text.unit)).write(folder)


def rehearse(folder: Path, examples: list[Example], config: ModelConfig) -> None:
    vocabulary = count_words(_texts(examples), config.text).vocabulary
    write_tables(_tables(examples, config, vocabulary), folder)


def open_batches(folder: Path, config: ModelConfig) -> BatchSource:
    return TableBatches(folder, config.training.batch_size, config.training.seed)


def _counts(columns: Arrays, config: ModelConfig, before: Arrays) -> Arrays:
    """The weights that come from the training set's labels. Fine-tuning adds to a history."""
    if config.architecture == "global-local":
        labels = columns["sentence.label"]
        positives = max(1.0, labels.sum(dtype=np.float64))
        return {"positive_weight": np.array([max(1, len(labels) / positives - 1)], np.float32)}
    counts = {}
    for table in (name.split(".")[0] for name in columns if name.endswith(".buckets")):
        buckets, labels = columns[f"{table}.buckets"], columns[f"{table}.label"]
        name, sums = f"{table}_history.counts", np.zeros((2, BUCKETS[table]), np.int64)
        np.add.at(sums[0], buckets, 1)
        np.add.at(sums[1], buckets[labels > 0], 1)
        counts[name] = np.ascontiguousarray(sums.T + before.get(name, 0), np.float32)
    return counts


def _tables(
    examples: Iterable[Example], config: ModelConfig, vocabulary: Vocabulary
) -> Iterator[Arrays]:
    label = label_phrases if SCORERS[config.architecture] == "keywords" else label_sentences
    for document, references, _ in examples:
        yield from label(document, references, vocabulary) if references else ()


def _texts(examples: Iterable[Example]) -> Iterator[str]:
    return (example.document.text for example in examples)
