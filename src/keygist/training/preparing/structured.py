"""Records, articles and parallel documents, for `describe`, `comment` and `translate`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from rich.console import Console

from keygist.config import ModelConfig
from keygist.errors import KeygistError
from keygist.features.batch import Arrays
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import UNKNOWN
from keygist.runtime.folder import (
    Blueprint,
    read_weights,
    write_weights,
)
from keygist.training.batches import BatchSource
from keygist.training.pairs import Example
from keygist.training.preparing.common import (
    SPLITS,
    Files,
    announced,
    new_tokenizer,
)
from keygist.training.structured_batches import StructuredBatches
from keygist.training.structured_corpus import count_tokens, encode_examples
from keygist.training.table_corpus import Tables, write_tables
from keygist.training.translation_corpus import TranslationBatches, count_pairs, encode_pairs
from keygist.training.vocabulary import choose_vocabulary


def prepare(
    folder: Path, files: Files, config: ModelConfig, base_folder: Path | None, console: Console
) -> None:
    base = Blueprint.read(base_folder) if base_folder else None
    texts = (text for each in files[0] for text in (each.document.text, *each.references))
    tokenizer = base.tokenizer if base else new_tokenizer(texts, config)
    if base and not base.vocabulary.fields:
        blueprint = base._replace(config=config)
    else:
        blueprint = _structured_blueprint(announced(files[0], console), config, tokenizer)
    if base and base_folder and base.vocabulary.fields:
        # Fine-tuning keeps the words, and adds any new fields. They start as the unknown one.
        fields = base.vocabulary.fields | blueprint.vocabulary.fields
        blueprint = blueprint._replace(vocabulary=replace(base.vocabulary, fields=fields))
        weights = read_weights(base_folder)
        if new := len(fields) - len(base.vocabulary.fields):
            table = weights["field.weight"]
            weights["field.weight"] = np.vstack([table, table[[UNKNOWN] * new]])
            write_weights(folder, weights, int8=False)
    for split, file in zip(SPLITS, files, strict=True):
        if not write_tables(_encoded(announced(file, console), blueprint), folder / split):
            raise KeygistError(f"{file.name}: no row has words in a part that the model reads")
        console.print(file.describe(len(Tables(folder / split).columns["lengths"])))
    blueprint.write(folder)


def rehearse(folder: Path, examples: list[Example], config: ModelConfig) -> None:
    blueprint = _structured_blueprint(examples, config, Tokenizer("character"))
    write_tables(_encoded(examples, blueprint), folder)


def open_batches(folder: Path, config: ModelConfig) -> BatchSource:
    if config.architecture == "hm-gdc":
        return TranslationBatches(folder, config)
    return StructuredBatches(folder, config.training)


def _structured_blueprint(
    examples: Iterable[Example], config: ModelConfig, tokenizer: Tokenizer
) -> Blueprint:
    if config.architecture == "hm-gdc":
        lexicon, fields = count_pairs(examples, tokenizer), dict[str, int]()
    else:
        lexicon, fields = count_tokens(examples, config, tokenizer)
    vocabulary = choose_vocabulary(lexicon, config.text)
    return Blueprint(config, replace(vocabulary, fields=fields), tokenizer)


def _encoded(examples: Iterable[Example], blueprint: Blueprint) -> Iterator[Arrays]:
    encode = encode_pairs if blueprint.config.architecture == "hm-gdc" else encode_examples
    return encode(examples, blueprint)
