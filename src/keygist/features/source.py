"""What a model knows of each source token besides its id."""

import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from keygist.text.sentences import split_sentences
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

TRAIT_IDS = int(_OFFSETS[-1])
COLUMNS = 1 + len(_SIZES)  # a word hash, then the traits as ids into one table


def describe_tokens(text: str, tokens: Sequence[Token]) -> NDArray[np.int32]:
    """[n, COLUMNS]: word hash, tag or shape, place in the word, count, sentence, position."""
    stems = {token.word: stem(token.word.text) for token in tokens}
    counts = Counter(stems.values())
    starts = sentence_starts(text, tokens)
    seen: set[str] = set()
    rows = []
    for _, start, end, word in tokens:
        if start == word.start:
            root = stems[word]
            word_hash, tag = _word_traits(text[start : word.end], word.text, word.tag)
            count = 2 * min(counts[root] - 1, 4) + (root in seen)
            sentence = min(bisect_right(starts, start) - 1, _SIZES["sentence"] - 1)
            seen.add(root)
        rows.append(
            (word_hash, tag, 2 * (start > word.start) + (end < word.end), count, sentence, 0)
        )
    table = np.array(rows, dtype=np.int32).reshape(-1, COLUMNS)
    table[:, -1] = np.minimum(3 * np.sqrt(np.arange(len(rows))), _SIZES["position"] - 1)
    table[:, 1:] += _OFFSETS[:-1]
    return table


def sentence_starts(text: str, tokens: Sequence[Token]) -> list[int]:
    """Where the sentences that `tokens` lie in begin. A jump over unread text begins one."""
    starts = [0]
    first = 0
    for index, token in enumerate(tokens, 1):
        if index == len(tokens) or text[token.end : tokens[index].start].strip():
            offset = tokens[first].start
            found = [offset + start for start, _ in split_sentences(text[offset : token.end])]
            starts += found if first else found[1:]
            first = index
    return starts


@lru_cache(maxsize=1 << 16)
def _word_traits(written: str, folded: str, tag: str) -> tuple[int, int]:
    if tag == SPACED:
        # An English word has an embedding of its own; its ending hints at its part of speech.
        folded, tag = folded[-3:], _shape(written)
    return zlib.crc32(folded.encode()) >> 1, _TAG_IDS.get(tag, 0)


def _shape(written: str) -> str:
    if written[0].isdigit():
        return "digit"
    if written.islower():
        return "lower"
    if written.istitle():
        return "title"
    return "upper" if written.isupper() else "mixed"
