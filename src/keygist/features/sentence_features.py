"""The features of features.sentences's tables. Each means the same in either language.

Saved models depend on their order and their scales.
"""

from typing import NamedTuple

import numpy as np

from keygist.features.batch import Arrays
from keygist.features.tables import BUCKETS, PRIME, Floats, Ints, columns, group, word_hash
from keygist.text.headings import Role
from keygist.text.outline import Outline
from keygist.text.script import fold
from keygist.text.words import plain_words, stem

SENTENCE_FEATURES, WORD_FEATURES, BIGRAM_FEATURES = 35, 19, 7
_TELLING_ROLES = (Role.INTRODUCTION, Role.RESULTS, Role.DISCUSSION, Role.CONCLUSION)
_SHORT, _LONG = 200, 1600  # words
_MARKS = ('"', "“", "?", ":", "(", "%", ",")


class Words(NamedTuple):
    """Of each row of the `word` table."""

    hashes: Ints
    stop: Ints
    numeric: Ints
    size: Ints  # characters
    han: Ints


def describe(arrays: Arrays, outline: Outline, texts: list[str], words: Words) -> Arrays:
    """The `features` and `buckets` of words, bigrams and sentences. `texts` are the sentences."""
    hashes, lengths = words.hashes, arrays["sentence.length"].astype(np.int64)
    pairs = hashes[arrays["bigram.left_word"]] * PRIME + hashes[arrays["bigram.right_word"]]
    title = _hashes(outline.title)
    in_title = _among(hashes, title)
    in_heading = _among(hashes, _hashes(" ".join(outline.headings)))
    first = np.empty(len(hashes), np.int64)  # each word's first sentence: the last write wins
    first[arrays["cell.word"][::-1]] = arrays["cell.sentence"][::-1]
    # A word has a history in documents of like length too: papers use "we" as news does not.
    tokens = len(arrays["token.bigram"])
    scale = 1 + (tokens > _SHORT) + (tokens > _LONG)
    # How a sentence opens says much: "In conclusion", "Here we show", "综上所述".
    opening = np.minimum((lengths.cumsum() - lengths)[:, None] + np.arange(3), tokens - 1)
    return {
        "word.buckets": (hashes[:, None] + [0, scale * PRIME]) % BUCKETS["word"],
        "bigram.buckets": pairs[:, None] % BUCKETS["bigram"],
        "sentence.buckets": pairs[arrays["token.bigram"][opening]] % BUCKETS["sentence"],
        "word.features": _word_features(arrays, words, first, (in_title, in_heading)),
        "bigram.features": _bigram_features(arrays, _among(pairs, title[:-1] * PRIME + title[1:])),
        "sentence.features": _sentence_features(arrays, outline, texts, words, first, in_title),
    }


def _hashes(text: str) -> Ints:
    return np.array([word_hash(stem(word)) for word in plain_words(fold(text))], np.int64)


def _among(keys: Ints, wanted: Ints) -> Floats:
    if not len(wanted):
        return np.zeros(len(keys))
    wanted = np.sort(wanted)
    return (wanted[wanted.searchsorted(keys) % len(wanted)] == keys).astype(float)


def _word_features(
    arrays: Arrays, words: Words, first: Ints, held: tuple[Floats, Floats]
) -> Floats:
    counts, roles = arrays["word.count"].astype(float), arrays["sentence.role"]
    word, sentence = arrays["cell.word"], arrays["cell.sentence"]
    total, tokens = len(roles), counts.sum()
    last = np.zeros(len(counts))
    last[word] = sentence  # cells are in sentence order, so the last write wins
    sections = group(arrays["sentence.section"][sentence] * len(counts) + word)[0]
    headed = roles.any()
    return columns(
        len(counts),
        words.stop,
        words.numeric,
        np.log(words.size),
        words.han,
        *held,
        np.log(counts),
        np.log(counts / tokens) / 3 + 2,
        np.log(np.bincount(word)),
        np.bincount(word[sections]) / len(arrays["section.first_sentence"]),
        np.log1p(first) / 2,
        first / total,
        last / total,
        np.log1p(np.bincount(word, sentence < 3)),
        np.log(tokens) / 2 - 3,
        *(
            np.log1p(np.bincount(word, roles[sentence] == r)) if headed else 0
            for r in _TELLING_ROLES
        ),
    )


def _bigram_features(arrays: Arrays, in_title: Floats) -> Floats:
    bigram, sentence = arrays["token.bigram"], arrays["token.sentence"]
    left, right, counts = (
        arrays["bigram.left_word"],
        arrays["bigram.right_word"],
        np.bincount(bigram),
    )
    first, last = np.zeros((2, len(counts)))
    first[bigram[::-1]], last[bigram] = sentence[::-1], sentence
    return columns(
        len(counts),
        np.log(counts),
        counts / arrays["word.count"][left],
        counts / arrays["word.count"][right],
        1 / (1 + first),
        (last - first) / len(arrays["sentence.length"]),
        in_title,
        left == right,
    )


def _sentence_features(
    arrays: Arrays, outline: Outline, texts: list[str], words: Words, first: Ints, in_title: Floats
) -> Floats:
    counts, content, paragraphs = (
        arrays["word.count"],
        words.stop == 0,
        arrays["sentence.paragraph"],
    )
    word, sentence = arrays["cell.word"], arrays["cell.sentence"]
    total, lengths, section = len(texts), arrays["sentence.length"], arrays["sentence.section"]
    index, sections = np.arange(total), section[-1] + 1

    def share(values: Floats) -> Floats:  # of each sentence's distinct words
        return np.bincount(sentence, values) / np.bincount(sentence)

    rarity = content * np.log1p(total / np.bincount(word))
    weights = rarity[word]
    norms = np.sqrt(np.bincount(sentence, weights**2)) + 1e-6

    def cosine(vector: Floats) -> Floats:
        length = np.sqrt(vector @ vector) + 1e-6
        return np.bincount(sentence, weights * vector[word]) / (norms * length)

    central = cosine(rarity * (counts - 1))  # less one, so that no sentence votes for itself
    since = index - arrays["section.first_sentence"][section]
    until = arrays["section.last_sentence"][section] - index
    opens = np.append(True, paragraphs[1:] != paragraphs[:-1])
    marks = np.frombuffer(bytes([mark in text for text in texts for mark in _MARKS]), bool).reshape(
        total, -1
    )
    return columns(
        total,
        np.log1p(index) / 2,
        1 / (1 + index),
        index < 3,
        index / total,
        1 / (total - index),
        np.log(total) / 2 - 1.5,
        outline.language == "zh",
        bool(outline.headings),
        section / sections,
        section == 0,
        section == sections - 1,
        1 / (1 + since),
        1 / (1 + until),
        since / (1 + since + until),
        opens,
        np.append(opens[1:], True),
        1 / (1 + paragraphs - paragraphs[index - since]),
        1 / (1 + paragraphs[index + until] - paragraphs),
        section == sections - 2,
        np.log(lengths) - 3,
        3 * central,
        central / (central.max() + 1e-6),
        3 * cosine(rarity * in_title),
        2 * cosine(rarity * (first == 0)),
        share(first[word] == sentence),
        3 * share(words.numeric[word]),
        share(content[word]),
        share(counts[word] == 1),
        marks[:, 0] | marks[:, 1],
        *marks[:, 2:].T,
        bool(outline.title),
    )
