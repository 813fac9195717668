"""Pairs of running text, for the models that write headlines and summaries."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from rich.console import Console

from keygist.config import ModelConfig
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import ExtendedVocabulary
from keygist.runtime.folder import (
    Blueprint,
)
from keygist.training.batches import Batches, BatchSource
from keygist.training.corpus import Corpus, Lexicon, Pair, write_corpus
from keygist.training.pairs import Example, pairs_of
from keygist.training.preparing.common import (
    SPLITS,
    Files,
    announced,
    new_tokenizer,
)
from keygist.training.vocabulary import choose_vocabulary

_TOKEN_IDS = "token-ids.npy"


def prepare(
    folder: Path, files: Files, config: ModelConfig, base_folder: Path | None, console: Console
) -> None:
    base = Blueprint.read(base_folder) if base_folder else None
    texts = (text for pair in _pairs(files[0], config) for text in (pair.text, pair.summary))
    tokenizer = base.tokenizer if base else new_tokenizer(texts, config)
    lexicon = Lexicon()
    for split, file in zip(SPLITS, files, strict=True):
        count = split == "train" and not base
        pairs = _pairs(announced(file, console), config)
        write_corpus(pairs, folder / split, tokenizer, config.text, lexicon, count=count)
        console.print(file.describe(len(Corpus(folder / split))))
    vocabulary = base.vocabulary if base else choose_vocabulary(lexicon, config.text)
    np.save(folder / _TOKEN_IDS, np.array(ExtendedVocabulary(vocabulary).encode(lexicon.ids)))
    Blueprint(config, vocabulary, tokenizer).write(folder)


def rehearse(folder: Path, examples: list[Example], config: ModelConfig) -> None:
    pairs = _pairs(examples, config)
    write_corpus(pairs, folder, Tokenizer("character"), config.text, Lexicon(), count=True)


def open_batches(folder: Path, config: ModelConfig) -> BatchSource:
    token_ids = np.load(folder.parent / _TOKEN_IDS, mmap_mode="r")
    return Batches(Corpus(folder), token_ids, config.training.batch_size, config.training.seed)


def _pairs(examples: Iterable[Example], config: ModelConfig) -> Iterator[Pair]:
    return (pair for example in examples for pair in pairs_of(example, config.text))
