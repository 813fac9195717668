"""Pairs, tokenised once into memory-mapped files, so that a corpus may exceed memory."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keygist.config import STYLES, TextSettings
from keygist.features.controls import closeness
from keygist.features.source import COLUMNS, describe_tokens, ranked_tokens, sentence_starts
from keygist.features.tokenizer import Tokenizer
from keygist.text.script import fold
from keygist.text.stopwords import is_content
from keygist.text.tokens import Token
from keygist.text.words import SPACED, stem

Array = NDArray[np.int32]

# Columns of the three tables. Ids are the lexicon's, since the vocabulary is chosen afterwards.
TOKEN, KEYWORD, TRAITS = 0, 1, slice(2, None)  # a source token
END_OFFSET = 1  # a target token, after TOKEN
SOURCE_LENGTH, TARGET_LENGTH, STYLE, CLOSENESS = range(4)  # a pair
_WIDTHS = {"source": 2 + COLUMNS, "target": 2, "pairs": 4}
_CAPITAL = re.compile("[A-Z]")
_RANKED = "ranked.bin"  # a byte for each source token, if TextRank's keywords are wanted


class Pair(NamedTuple):
    text: str
    summary: str
    style: str = "auto"


class Lexicon:
    """Numbers every distinct token, and counts what the vocabulary is chosen by."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.in_sources: Counter[str] = Counter()  # documents, so a repeated name counts once
        self.in_targets: Counter[str] = Counter()
        self.spellings: Counter[str] = Counter()

    def number(self, tokens: Sequence[Token]) -> list[int]:
        return [self.ids.setdefault(token.key, len(self.ids)) for token in tokens]

    def count(self, source: Sequence[Token], target: Sequence[Token]) -> None:
        self.in_sources.update({token.key for token in source})
        self.in_targets.update({token.key for token in target})

    def count_spellings(self, text: str, tokens: Sequence[Token]) -> None:
        # Corpora that were put in lower case often keep capitals such as Á.
        if _CAPITAL.search(text) and not text.isupper():
            # Only after another word does a capital say anything about the word itself.
            self.spellings.update(
                text[token.start : token.word.end]
                for before, token in pairwise(tokens)
                if token.word.tag == SPACED
                and token.start == token.word.start
                and before.word.tag == SPACED
            )


def write_corpus(
    pairs: Iterable[Pair],
    folder: Path,
    tokenizer: Tokenizer,
    settings: TextSettings,
    lexicon: Lexicon,
    *,
    count: bool,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "source.bin").open("wb") as sources,
        (folder / "target.bin").open("wb") as targets,
        (folder / "pairs.bin").open("wb") as index,
        (folder / _RANKED).open("wb") as ranked,
    ):
        for text, summary, style in pairs:
            source = list(islice(tokenizer.tokens(fold(text)), settings.window))
            target = list(islice(tokenizer.tokens(fold(summary)), settings.max_output))
            if count:
                lexicon.count(source, target)
                lexicon.count_spellings(text, source)
            columns = [lexicon.number(source), shared_keywords(source, target)]
            traits = describe_tokens(text, source, sentence_starts(text, source))
            table = np.column_stack([*columns, traits])
            sources.write(table.astype(np.int32).tobytes())
            if settings.textrank_words:
                ranked.write(ranked_tokens(source, settings.textrank_words).tobytes())
            table = np.column_stack([lexicon.number(target), [token.end for token in target]])
            targets.write(table.astype(np.int32).tobytes())
            close = closeness(*([stem(token.key) for token in side] for side in (source, target)))
            row = [len(source), len(target), STYLES.index(style), round(close * 10_000)]
            index.write(np.array(row, dtype=np.int32).tobytes())


def shared_keywords(source: Sequence[Token], target: Sequence[Token]) -> list[int]:
    """Numbers the content words that the target repeats from 1, in source order; the rest get 0."""
    stems = {stem(token.word.text) for token in target}
    written = "".join(token.key for token in target)
    numbers: dict[str, int] = {}
    marks = []
    for token in source:
        word = token.word
        root = stem(word.text)
        # The two sides of a Chinese pair need not be cut into words alike.
        shared = root in stems or (word.tag != SPACED and len(root) > 1 and root in written)
        marks.append(
            numbers.setdefault(root, len(numbers) + 1) if shared and is_content(word) else 0
        )
    return marks


class Corpus:
    def __init__(self, folder: Path) -> None:
        self._sources, self._targets, self.pairs = (
            np.asarray(np.memmap(folder / f"{name}.bin", np.int32, "r")).reshape(-1, width)
            for name, width in _WIDTHS.items()
        )
        lengths = self.pairs[:, [SOURCE_LENGTH, TARGET_LENGTH]]
        self._starts = np.cumsum(lengths, axis=0, dtype=np.int64) - lengths
        path = folder / _RANKED
        self._ranked = np.memmap(path, bool, "r") if path.exists() and path.stat().st_size else None

    def ranked(self, rows: Iterable[int]) -> list[NDArray[np.bool_]]:
        if self._ranked is None:
            return []
        spans = ((self._starts[row, 0], self.pairs[row, SOURCE_LENGTH]) for row in rows)
        return [self._ranked[start : start + length] for start, length in spans]

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> tuple[Array, Array]:
        source, target = self._starts[index]
        return (
            self._sources[source : source + self.pairs[index, SOURCE_LENGTH]],
            self._targets[target : target + self.pairs[index, TARGET_LENGTH]],
        )
