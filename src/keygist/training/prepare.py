"""Raw examples to a vocabulary and the corpora that batches are drawn from."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from rich.console import Console

from keygist.config import SCORERS, STRUCTURED, ModelConfig
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.tables import BUCKETS
from keygist.features.tokenizer import Tokenizer, learn_subwords
from keygist.features.vocabulary import UNKNOWN, ExtendedVocabulary, Vocabulary
from keygist.io.paths import PathLike
from keygist.models.extractive import TOPIC_WORDS
from keygist.runtime.folder import (
    BUNDLED,
    VOCABULARY,
    Blueprint,
    read_json,
    read_weights,
    write_weights,
)
from keygist.text.script import fold
from keygist.training.batches import Batches, BatchSource
from keygist.training.corpus import Corpus, Lexicon, Pair, write_corpus
from keygist.training.labels import label_phrases, label_sentences
from keygist.training.link_corpus import LinkBatches, prepare_linker
from keygist.training.pairs import Example, ExampleFile, pairs_of
from keygist.training.statistics import count_words, read_vectors
from keygist.training.structured_batches import StructuredBatches
from keygist.training.structured_corpus import count_tokens, encode_examples
from keygist.training.table_corpus import TableBatches, Tables, write_tables
from keygist.training.translation_corpus import TranslationBatches, count_pairs, encode_pairs
from keygist.training.vocabulary import choose_vocabulary

Files = tuple[ExampleFile, ExampleFile]

_TOKEN_IDS = "token-ids.npy"
_SPLITS = ("train", "dev")


def prepare(
    folder: Path,
    files: Files,
    config: ModelConfig,
    base_folder: Path | None,
    console: Console,
    entities: PathLike | None = None,
) -> None:
    """Writes the corpora, the model's blueprint, and any weights that come from counting."""
    if config.architecture == "dca":
        prepare_linker(folder, files, config, base_folder, console, entities)
        return
    work = _prepare_scorer if config.architecture in SCORERS else _prepare_generator
    work = _prepare_structured if config.architecture in STRUCTURED else work
    work(folder, files, config, base_folder, console)


def open_batches(folder: Path, config: ModelConfig) -> tuple[BatchSource, BatchSource]:
    size, seed = config.training.batch_size, config.training.seed
    if config.architecture in SCORERS:
        return TableBatches(folder / "train", size, seed), TableBatches(folder / "dev", size, seed)
    if config.architecture == "dca":
        return LinkBatches(folder / "train", size, seed), LinkBatches(folder / "dev", size, seed)
    if config.architecture == "hm-gdc":
        return TranslationBatches(folder / "train", config), TranslationBatches(
            folder / "dev", config
        )
    if config.architecture in STRUCTURED:
        ours, theirs = (StructuredBatches(folder / split, config.training) for split in _SPLITS)
        return ours, theirs
    token_ids = np.load(folder / _TOKEN_IDS, mmap_mode="r")
    train, dev = (Batches(Corpus(folder / split), token_ids, size, seed) for split in _SPLITS)
    return train, dev


def rehearse(folder: Path, examples: list[Example], config: ModelConfig) -> None:
    """The work that `prepare` does for each example, to be timed."""
    if config.architecture in SCORERS:
        vocabulary = count_words(_texts(examples), config.text).vocabulary
        write_tables(_tables(examples, config, vocabulary), folder / "train")
    elif config.architecture == "dca":
        count_words(_texts(examples * 3), config.text)  # it reads each text three times
    elif config.architecture in STRUCTURED:
        blueprint = _structured_blueprint(examples, config, Tokenizer("character"))
        write_tables(_encoded(examples, blueprint), folder / "train")
    else:
        tokenizer = Tokenizer("character")
        write_corpus(
            _pairs(examples, config),
            folder / "train",
            tokenizer,
            config.text,
            Lexicon(),
            count=True,
        )


def _prepare_generator(
    folder: Path, files: Files, config: ModelConfig, base_folder: Path | None, console: Console
) -> None:
    base = Blueprint.read(base_folder) if base_folder else None
    texts = (text for pair in _pairs(files[0], config) for text in (pair.text, pair.summary))
    tokenizer = base.tokenizer if base else _new_tokenizer(texts, config)
    lexicon = Lexicon()
    for split, file in zip(_SPLITS, files, strict=True):
        count = split == "train" and not base
        pairs = _pairs(_announced(file, console), config)
        write_corpus(pairs, folder / split, tokenizer, config.text, lexicon, count=count)
        console.print(file.describe(len(Corpus(folder / split))))
    vocabulary = base.vocabulary if base else choose_vocabulary(lexicon, config.text, _english())
    np.save(folder / _TOKEN_IDS, np.array(ExtendedVocabulary(vocabulary).encode(lexicon.ids)))
    Blueprint(config, vocabulary, tokenizer).write(folder)


def _prepare_structured(
    folder: Path, files: Files, config: ModelConfig, base_folder: Path | None, console: Console
) -> None:
    base = Blueprint.read(base_folder) if base_folder else None
    texts = (text for each in files[0] for text in (each.document.text, *each.references))
    tokenizer = base.tokenizer if base else _new_tokenizer(texts, config)
    if base and not base.vocabulary.fields:
        blueprint = base._replace(config=config)
    else:
        blueprint = _structured_blueprint(_announced(files[0], console), config, tokenizer)
    if base and base_folder and base.vocabulary.fields:
        # Fine-tuning keeps the words, and adds any new fields. They start as the unknown one.
        fields = base.vocabulary.fields | blueprint.vocabulary.fields
        blueprint = blueprint._replace(vocabulary=replace(base.vocabulary, fields=fields))
        weights = read_weights(base_folder)
        if new := len(fields) - len(base.vocabulary.fields):
            table = weights["field.weight"]
            weights["field.weight"] = np.vstack([table, table[[UNKNOWN] * new]])
            write_weights(folder, weights, int8=False)
    for split, file in zip(_SPLITS, files, strict=True):
        if not write_tables(_encoded(_announced(file, console), blueprint), folder / split):
            raise KeygistError(f"{file.name}: no row has words in a part that the model reads")
        console.print(file.describe(len(Tables(folder / split).columns["lengths"])))
    blueprint.write(folder)


def _structured_blueprint(
    examples: Iterable[Example], config: ModelConfig, tokenizer: Tokenizer
) -> Blueprint:
    if config.architecture == "hm-gdc":
        lexicon, fields = count_pairs(examples, tokenizer), dict[str, int]()
    else:
        lexicon, fields = count_tokens(examples, config, tokenizer)
    vocabulary = choose_vocabulary(lexicon, config.text, _english())
    return Blueprint(config, replace(vocabulary, fields=fields), tokenizer)


def _encoded(examples: Iterable[Example], blueprint: Blueprint) -> Iterator[Arrays]:
    encode = encode_pairs if blueprint.config.architecture == "hm-gdc" else encode_examples
    return encode(examples, blueprint)


def _prepare_scorer(
    folder: Path, files: Files, config: ModelConfig, base_folder: Path | None, console: Console
) -> None:
    if base_folder:
        vocabulary, weights = Blueprint.read(base_folder).vocabulary, read_weights(base_folder)
    else:
        weights = {}
        statistics = count_words(_texts(_announced(files[0], console)), config.text)
        vocabulary = statistics.vocabulary
        if config.architecture != "global-local":
            weights["profile"] = statistics.profile()
        if config.architecture == "extractive":
            weights["topics"] = statistics.topics(config.network.embedding)[:TOPIC_WORDS]
        if config.network.vectors:
            weights["embedding.weight"] = read_vectors(
                config.network, len(vocabulary), lambda word: vocabulary.ids.get(fold(word))
            )
    for split, file in zip(_SPLITS, files, strict=True):
        count = write_tables(_tables(_announced(file, console), config, vocabulary), folder / split)
        if not count:
            raise KeygistError(f"{file.name}: no row has a reference whose words are in its text")
        console.print(file.describe(count))
    weights |= _counts(Tables(folder / "train").columns, config, weights)
    write_weights(folder, weights, int8=False)
    Blueprint(config, vocabulary, Tokenizer(config.text.unit)).write(folder)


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


def _pairs(examples: Iterable[Example], config: ModelConfig) -> Iterator[Pair]:
    return (pair for example in examples for pair in pairs_of(example, config.text))


def _new_tokenizer(texts: Iterable[str], config: ModelConfig) -> Tokenizer:
    settings = config.text
    subwords = learn_subwords(texts, settings.vocabulary) if settings.unit == "subword" else None
    return Tokenizer(settings.unit, subwords, settings.signed_numbers)


def _english() -> Vocabulary | None:
    path = BUNDLED / "headline-en" / VOCABULARY
    return read_json(path, Vocabulary) if path.exists() else None  # absent while it is being made


def _announced(file: ExampleFile, console: Console) -> Iterator[Example]:
    with console.status("Reading") as status:
        for number, example in enumerate(file):
            if number % 100 == 0:
                status.update(f"Reading row {number:,}")
            yield example
