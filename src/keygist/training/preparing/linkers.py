"""Linked documents to a knowledge base with its history, and to `dca`'s batches."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from rich.console import Console

from keygist.config import ModelConfig
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.knowledge import Ints, KnowledgeBase
from keygist.features.mentions import OF_MENTIONS, MentionReader, stack_mentions
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.io.mentions import Entity, read_entities
from keygist.io.paths import PathLike
from keygist.runtime.folder import Blueprint, read_weights, write_weights
from keygist.training.batches import BatchSource
from keygist.training.knowledge import build_base, described, ranked_entities, vectors
from keygist.training.pairs import Example
from keygist.training.preparing.common import SPLITS, Files
from keygist.training.statistics import count_words
from keygist.training.table_corpus import TableBatches, write_tables

_LOWER_SHARE = 0.3  # of its uses, above which a word is a common one


def prepare(
    folder: Path,
    files: Files,
    config: ModelConfig,
    base_folder: Path | None,
    console: Console,
    entities: PathLike | None = None,
) -> None:
    """Fine-tuning keeps the words; and the knowledge base too, unless a new one is given."""
    weights = read_weights(base_folder) if base_folder else {}
    vocabulary = Blueprint.read(base_folder).vocabulary if base_folder else None
    if entities or not vocabulary:
        listed = ranked_entities(read_entities(entities) if entities else _named_in(files[0]))
        vocabulary = replace(
            vocabulary or _words(files[0], listed, config), base=build_base(listed)
        )
        if vocabulary.base and config.network.local == "convolution":
            vocabulary.base.descriptions = list(described(listed, vocabulary))
        weights |= vectors(listed, vocabulary, config.network)
    vocabulary = replace(vocabulary, base=_with_history(files[0], vocabulary))
    for split, file in zip(SPLITS, files, strict=True):
        if not (count := write_tables(_tables(file, vocabulary, split == "train"), folder / split)):
            raise KeygistError(f"{file.name}: no mention has its `entity` among its candidates")
        console.print(file.describe(count).replace("pairs", "documents"))
    write_weights(folder, weights, int8=False)
    Blueprint(config, vocabulary, Tokenizer(config.text.unit)).write(folder)


def rehearse(folder: Path, examples: list[Example], config: ModelConfig) -> None:
    count_words((each.document.text for each in examples * 3), config.text)  # each is read thrice


def open_batches(folder: Path, config: ModelConfig) -> BatchSource:
    return LinkBatches(folder, config.training.batch_size, config.training.seed)


def _named_in(examples: Iterable[Example]) -> Iterator[Entity]:
    """With no file of entities: those that the mentions name, with no links."""
    mentions = (mention for example in examples for mention in example.references)
    names = {name for each in mentions for name in (each.entity, *(each.candidates or ())) if name}
    return map(Entity, names)


def _words(examples: Iterable[Example], entities: list[Entity], config: ModelConfig) -> Vocabulary:
    """`unsure` holds those that the texts seldom have in lower case."""
    titles = (f"{entity.name.upper()} {entity.description}" for entity in entities)
    statistics = count_words(
        chain((example.document.text for example in examples), titles), config.text
    )
    keys = statistics.vocabulary.keys
    uses = np.bincount(statistics.ids, minlength=len(keys))
    lower = uses - np.bincount(statistics.ids, statistics.capitals, len(keys))
    names = [
        key
        for key, low, all_ in zip(keys, lower, uses, strict=True)
        if low <= _LOWER_SHARE * all_ or not key.islower()
    ]
    return replace(statistics.vocabulary, unsure=names)


def _with_history(examples: Iterable[Example], vocabulary: Vocabulary) -> KnowledgeBase:
    """A count is the larger of the old and the new, so the same rows twice do not count twice."""
    base, counts = vocabulary.base, Counter[tuple[str, int]]()
    assert base
    for document, mentions, _ in examples:
        counts.update(MentionReader(document.text, vocabulary).answers(mentions))
    tables = {name: dict(table) for name, table in base.history.items()}
    tables |= {"+": dict(base.chosen), "?": dict(base.offered)}
    for (name, entity), count in sorted(counts.items()):
        table = tables.setdefault(name, {})
        table[entity] = max(count, table.get(entity, 0))
    chosen, offered = tables.pop("+"), tables.pop("?")
    learnt = {name: sorted({*base.aliases.get(name, ()), *table}) for name, table in tables.items()}
    return replace(
        base, history=tables, chosen=chosen, offered=offered, aliases=base.aliases | learnt
    )


def _tables(examples: Iterable[Example], vocabulary: Vocabulary, counted: bool) -> Iterator[Arrays]:
    for document, mentions, _ in examples:
        reader, rows, answers = MentionReader(document.text, vocabulary, mentions * counted), [], []
        for mention in sorted(mentions, key=lambda mention: mention.start):
            if candidates := reader.candidates(mention):
                rows.append(reader.arrays(mention, candidates))
                places = {name: place for place, name in enumerate(candidates)}
                answers.append(places.get(mention.entity, -1))
        if max(answers, default=-1) >= 0:
            columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
            sizes = [len(row["candidates"]) for row in rows]
            yield columns | {"answer": np.array(answers), "sizes": np.array(sizes)}


class LinkBatches(TableBatches):
    """Of whole documents, each with its mentions in the text's order."""

    def _batch(self, rows: Ints) -> Arrays:
        documents = [self._tables[row] for row in rows]
        columns = {name: np.concatenate([own[name] for own in documents]) for name in documents[0]}
        answers, ends = columns.pop("answer"), columns.pop("sizes").cumsum()[:-1]
        parts = [
            np.split(a, len(answers) if n in OF_MENTIONS else ends) for n, a in columns.items()
        ]
        batch = stack_mentions(
            [dict(zip(columns, each, strict=True)) for each in zip(*parts, strict=True)]
        )
        numbers = np.repeat(np.arange(len(rows)), [len(own["answer"]) for own in documents])
        return batch | {"answer": answers.astype(np.int64), "document": numbers}
