"""A scorer's tables for one document, with labels worked out from its references."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from keygist.config import PAPER_WORDS
from keygist.features.batch import Arrays
from keygist.features.candidates import find_candidates
from keygist.features.phrase_tokens import read_tokens
from keygist.features.sentences import sentence_tables
from keygist.features.tables import Floats
from keygist.features.vocabulary import Vocabulary
from keygist.metrics.keywords import keyword_key
from keygist.text.document import Document
from keygist.text.outline import Kind, outline
from keygist.text.script import fold, is_han
from keygist.text.terms import Terms
from keygist.text.words import plain_words, stem


def label_sentences(
    document: Document, summaries: Sequence[str], vocabulary: Vocabulary
) -> list[Arrays]:
    """One example for each summary."""
    shape = outline(document)
    if not shape.sentences:
        return []
    arrays, forms = sentence_tables(shape, shape.of_kind(Kind.BODY), vocabulary)
    stems = list(map(stem, forms))
    left, right = arrays["bigram.left_word"].tolist(), arrays["bigram.right_word"].tolist()
    bigrams = [(stems[a], stems[b]) for a, b in zip(left, right, strict=True)]
    examples = []
    for summary in summaries:
        words = list(map(stem, plain_words(fold(summary))))
        counts, pairs, written = Counter(words), Counter(pairwise(words)), "".join(words)
        # The two sides of a Chinese pair need not be cut into words alike.
        word_labels = np.array(
            [written.count(s) if is_han(s[0]) else counts[s] for s in stems], np.float32
        )
        bigram_labels = [
            written.count(a + b) if is_han(a[0]) or is_han(b[0]) else pairs[a, b]
            for a, b in bigrams
        ]
        size = sum(len(word) if is_han(word[0]) else 1 for word in words)
        labels: Arrays = {
            "document.reference": np.array([size], np.float32),
            "word.document": np.zeros(len(stems), np.int64),
            "bigram.document": np.zeros(len(bigrams), np.int64),
            "word.label": word_labels,
            "bigram.label": np.array(bigram_labels, np.float32),
            "sentence.label": oracle(arrays, word_labels, size),
        }
        examples.append(arrays | labels)
    return examples


def oracle(arrays: Arrays, wanted: Floats, reference_size: int) -> Floats:
    """Add the sentence that most raises ROUGE-1 F, until none does or the word limit is reached.

    `wanted` is each word's count in the reference. Ties go to the earlier sentence.
    """
    sentence, word, count = arrays["cell.sentence"], arrays["cell.word"], arrays["cell.count"]
    weight, lengths = arrays["word.weight"][word], arrays["sentence.length"]
    sizes = np.bincount(sentence, count * weight)
    labels, missing = np.zeros(len(sizes), np.float32), wanted.copy()
    shared = best = 0.0
    while labels @ lengths < PAPER_WORDS:
        gains = np.bincount(sentence, np.minimum(count, missing[word]) * weight) * (1 - labels)
        scores = 2 * (shared + gains) / (labels @ sizes + sizes + reference_size)
        pick = int(scores.argmax())
        if scores[pick] <= best:
            break
        labels[pick], best, shared = 1, scores[pick], shared + gains[pick]
        cells = sentence == pick
        missing[word[cells]] = np.maximum(missing[word[cells]] - count[cells], 0)
    return labels


def label_phrases(
    document: Document, keywords: Sequence[str], vocabulary: Vocabulary
) -> list[Arrays]:
    """No example when the text holds none of its keywords."""
    tokens = read_tokens([outline(document)], Terms())
    if (candidates := find_candidates(tokens, vocabulary)) is None:
        return []
    arrays, found = candidates
    gold, words = set(map(keyword_key, keywords)), [word.text for word in tokens.words]
    labels = [keyword_key(" ".join(words[a:b])) in gold for a, b in zip(*found.firsts, strict=True)]
    return [arrays | {"phrase.label": np.array(labels, np.float32)}] if any(labels) else []
