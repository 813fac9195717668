"""Raw pairs to a vocabulary and tokenised corpora."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from rich.console import Console

from keygist.config import ModelConfig
from keygist.features.tokenizer import Tokenizer, learn_subwords
from keygist.features.vocabulary import ExtendedVocabulary, Vocabulary
from keygist.runtime.folder import BUNDLED, VOCABULARY, Blueprint, read_json
from keygist.training.batches import Batches
from keygist.training.corpus import Corpus, Lexicon, Pair, write_corpus
from keygist.training.pairs import PairFile
from keygist.training.vocabulary import choose_vocabulary

_TOKEN_IDS = "token-ids.npy"
_SPLITS = ("train", "dev")


def prepare(
    folder: Path,
    files: tuple[PairFile, PairFile],
    config: ModelConfig,
    base: Blueprint | None,
    console: Console,
) -> None:
    """Writes the train and dev corpora and the model's blueprint into `folder`."""
    tokenizer = base.tokenizer if base else _new_tokenizer(files[0], config)
    lexicon = Lexicon()
    for split, file in zip(_SPLITS, files, strict=True):
        count = split == "train" and not base
        pairs = _announced(file, console)
        write_corpus(pairs, folder / split, tokenizer, config.text, lexicon, count=count)
        skipped = f", {file.skipped} bad rows skipped" if file.skipped else ""
        part = f" ({file.share:.0%} of the file, to fit the time)" if file.share < 1 else ""
        console.print(f"{file.path}: {len(Corpus(folder / split))} pairs{part}{skipped}")
    vocabulary = base.vocabulary if base else choose_vocabulary(lexicon, config.text, _english())
    np.save(folder / _TOKEN_IDS, np.array(ExtendedVocabulary(vocabulary).encode(lexicon.ids)))
    Blueprint(config, vocabulary, tokenizer).write(folder)


def open_batches(folder: Path, config: ModelConfig) -> tuple[Batches, Batches]:
    token_ids = np.load(folder / _TOKEN_IDS, mmap_mode="r")
    size, seed = config.training.batch_size, config.training.seed
    train, dev = (Batches(Corpus(folder / split), token_ids, size, seed) for split in _SPLITS)
    return train, dev


def _new_tokenizer(pairs: Iterable[Pair], config: ModelConfig) -> Tokenizer:
    if config.text.unit != "subword":
        return Tokenizer(config.text.unit)
    texts = (text for pair in pairs for text in (pair.text, pair.summary))
    return Tokenizer("subword", learn_subwords(texts, config.text.vocabulary))


def _english() -> Vocabulary | None:
    path = BUNDLED / "headline-en" / VOCABULARY
    return read_json(path, Vocabulary) if path.exists() else None  # absent while it is being made


def _announced(file: PairFile, console: Console) -> Iterator[Pair]:
    with console.status("Reading") as status:
        for number, pair in enumerate(file):
            if number % 1000 == 0:
                status.update(f"Reading pair {number:,}")
            yield pair
