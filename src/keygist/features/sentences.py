"""The tables of a sentence scorer.

document, section, sentence
token    each word of running text
word     each distinct stem
cell     each distinct (sentence, word)
bigram   each distinct pair of neighbouring words; a sentence's first word pairs with itself
"""

import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from keygist.features.batch import Arrays
from keygist.features.sentence_features import Words, describe
from keygist.features.tables import group, word_hash
from keygist.features.vocabulary import Vocabulary
from keygist.text.headings import role_of
from keygist.text.outline import Outline, Sentence
from keygist.text.script import is_han
from keygist.text.stopwords import STOPWORDS
from keygist.text.words import plain_words, stem

_RECORD = struct.Struct("=q4h")


class SentenceTables(NamedTuple):
    arrays: Arrays
    forms: list[str]  # each word as it first appears


def sentence_tables(
    outline: Outline, sentences: Sequence[Sentence], vocabulary: Vocabulary, token_ids: bool = True
) -> SentenceTables:
    """`sentences` are one or more of the outline's. Few models need `token_ids`, and they cost."""
    texts = [outline.folded[sentence.start : sentence.end] for sentence in sentences]
    tokens: list[str] = []
    records = []
    for text in texts:
        found = plain_words(text) or [text]
        tokens += found
        records.append(b"".join(map(_traits, found)))
    lengths = np.fromiter(map(len, records), np.int64, len(records)) // _RECORD.size
    traits = np.frombuffer(b"".join(records), np.int64)
    word_token, token_word = group(traits[::2])
    word_traits = traits[1::2][word_token].view(np.int16).reshape(-1, 4)
    words = Words(traits[::2][word_token] >> 32, *word_traits.T)
    forms = [tokens[each] for each in word_token.tolist()]

    token_sentence = np.repeat(np.arange(len(texts)), lengths)
    sentence_token = lengths.cumsum() - lengths
    cell_token, token_cell = group(token_sentence * len(forms) + token_word)
    previous = np.append(0, token_word[:-1])
    previous[sentence_token] = token_word[sentence_token]
    bigram_token, token_bigram = group(previous * len(forms) + token_word)
    sections, paragraphs = np.array([(each.section, each.paragraph) for each in sentences]).T
    roles = np.array([role_of(heading) for heading in outline.headings], np.int64)
    section_sentence, sentence_section = group(sections)

    arrays: Arrays = {
        "document.sentences": np.array([len(texts)]),
        "section.first_sentence": section_sentence,
        "section.last_sentence": np.append(section_sentence[1:], len(texts)) - 1,
        "sentence.document": np.zeros(len(texts), np.int64),
        "sentence.section": sentence_section,
        "sentence.previous_sentence": np.maximum(np.arange(len(texts)) - 1, 0),
        "sentence.next_sentence": np.minimum(np.arange(len(texts)) + 1, len(texts) - 1),
        "sentence.first_word": token_word[sentence_token],
        "sentence.paragraph": paragraphs,
        "sentence.role": roles[sections] if outline.headings else np.zeros_like(sections),
        "sentence.length": lengths.astype(np.float32),
        "token.sentence": token_sentence,
        "token.bigram": token_bigram,
        "word.id": vocabulary.look_up(forms),
        "word.weight": np.where(words.han, words.size, 1).astype(np.float32),  # as ROUGE counts
        "word.count": np.bincount(token_word).astype(np.float32),
        "cell.sentence": token_sentence[cell_token],
        "cell.word": token_word[cell_token],
        "cell.count": np.bincount(token_cell).astype(np.float32),
        "bigram.left_word": previous[bigram_token],
        "bigram.right_word": token_word[bigram_token],
    }
    if token_ids:
        arrays["token.id"] = vocabulary.look_up(tokens)
    return SentenceTables(arrays | describe(arrays, outline, texts, words), forms)


@lru_cache(maxsize=1 << 15)
def _traits(word: str) -> bytes:
    values = word in STOPWORDS, word[0].isdigit(), min(len(word), 12), is_han(word[0])
    root = stem(word)  # 63 bits of it, so that no two stems of a document are confused
    return _RECORD.pack(word_hash(root) << 32 | zlib.adler32(root.encode()), *values)
