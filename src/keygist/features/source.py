"""What a model knows of each source token besides its id."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from keygist.features.tables import word_hash
from keygist.text.script import fold
from keygist.text.sentences import split_sentences
from keygist.text.textrank import best_words
from keygist.text.tokens import Token
from keygist.text.words import SPACED, stem

# Saved models depend on the order and the sizes below.
_TAGS = (
    "other lower title upper mixed digit mark n nr nrt nrfg ns nt nz ng v vn vd vg a ad an ag b c d"
    " f i j k l m mq p q r s t tg u uj ul uz y z zg x"
).split()
_TAG_IDS = {tag: index for index, tag in enumerate(_TAGS)}
_SIZES = {"tag": len(_TAGS), "place": 4, "count": 10, "sentence": 8, "position": 48}
_OFFSETS = np.cumsum([0, *_SIZES.values()])
_LARGEST = np.diff(_OFFSETS) - 1

TAG_COUNT, TRAIT_IDS = len(_TAGS), int(_OFFSETS[-1])
# The column of a token's place, and the least id there of a token that does not begin its word.
PLACE, INSIDE_WORD = 2, int(_OFFSETS[1]) + 2
COLUMNS = 1 + len(_SIZES)  # a word hash, then the traits as ids into one table


def describe_tokens(
    text: str, tokens: Sequence[Token], sentences: Iterable[int]
) -> NDArray[np.int32]:
    """[n, COLUMNS]: word hash, tag or shape, place in the word, count, sentence, position.

    `sentences` are the tokens' `sentence_starts`.
    """
    words = [token.word for token in tokens if token.start == token.word.start]
    roots = [stem(word.text) for word in words]
    counts, seen = Counter(roots), set()
    rows: list[int] = []
    for word, root in zip(words, roots, strict=True):
        rows += _word_traits(text[word.start : word.end], word.text, word.tag)
        rows += (counts[root], root in seen, word.start, word.end)
        seen.add(root)
    starts = np.array([token.start for token in tokens])
    ends = np.array([token.end for token in tokens])
    by_word = np.array(rows).reshape(-1, 6)
    by_token = by_word[np.searchsorted(by_word[:, 4], starts, "right") - 1]
    hashes, tag, count, repeated, word_start, word_end = by_token.T
    columns = [
        tag,
        2 * (starts > word_start) + (ends < word_end),
        2 * np.minimum(count - 1, 4) + repeated,
        np.searchsorted(sorted(sentences), starts, "right") - 1,
        3 * np.sqrt(np.arange(len(tokens))),
    ]
    traits = np.minimum(np.array(columns, np.int32).T, _LARGEST) + _OFFSETS[:-1]
    return np.column_stack([hashes, traits]).astype(np.int32)


def ranked_tokens(tokens: Sequence[Token], count: int) -> NDArray[np.bool_]:
    """[n]: whether each token is in one of TextRank's `count` best words."""
    best = best_words([token.word for token in tokens if token.start == token.word.start], count)
    return np.array([token.word.text in best for token in tokens], bool)


def sentence_starts(text: str, tokens: Sequence[Token]) -> list[int]:
    """Where the sentences that `tokens` lie in begin. A jump over unread text begins one."""
    jumps = [
        index
        for index, (left, right) in enumerate(pairwise(tokens), 1)
        if right.start - left.end > 1 and fold(text[left.end : right.start]).strip()
    ]
    starts = [tokens[0].start]
    for first, last in pairwise([0, *jumps, len(tokens)]):
        offset = tokens[first].start
        found = [
            offset + start for start, _ in split_sentences(text[offset : tokens[last - 1].end])
        ]
        starts += found if first else found[1:]
    return starts


@lru_cache(maxsize=1 << 15)
def _word_traits(written: str, folded: str, tag: str) -> tuple[int, int]:
    # An English word has an embedding of its own; its ending hints at its part of speech.
    hashed = folded[-3:] if tag == SPACED else folded
    return word_hash(hashed), tag_id(written, tag)


def tag_id(written: str, tag: str) -> int:
    """A Chinese word's part of speech, or another word's shape."""
    return _TAG_IDS.get(_shape(written) if tag == SPACED else tag, 0)


def _shape(written: str) -> str:
    if written[0].isdigit():
        return "digit"
    if written.islower():
        return "lower"
    if written.istitle():
        return "title"
    return "upper" if written.isupper() else "mixed"
