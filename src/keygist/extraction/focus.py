"""How well each sentence answers to the user's `focus` phrases.

Weights are in units of a document's best sentence, and were tuned on topic-focused news summaries.
"""

from collections.abc import Sequence

import numpy as np

from keygist.extraction.salience import Salience
from keygist.extraction.scorer import Scorer
from keygist.features.tables import Floats, Ints
from keygist.features.vocabulary import UNKNOWN
from keygist.text.script import fold
from keygist.text.stopwords import STOPWORDS
from keygist.text.words import plain_words, stem

_PHRASE = 3.0  # a lone phrase outweighs any other merit; of many, each counts for far less
_WORDS, _TOPIC, _OTHER_TOPICS = 0.12, 0.87, 0.95
_FOLLOWS, _SHARES_WORDS, _OPENS = 0.32, 0.22, 0.52
_RELATED = 0.3  # the cosine from which a word is surely on the topic


def focus_words(phrase: str) -> list[str]:
    words = plain_words(fold(phrase))
    return [word for word in words if word not in STOPWORDS] or words


def phrase_matches(salience: Salience, phrases: Sequence[str], whole: Sequence[Floats]) -> Floats:
    """`whole` is 1 for the sentences that hold each phrase; its words apart count for less."""
    sentence, word = salience.arrays["cell.sentence"], salience.arrays["cell.word"]
    total, present = np.zeros(len(whole[0])), salience.stems()
    for phrase, exact in zip(phrases, whole, strict=True):
        stems = set(map(stem, focus_words(phrase)))
        share = np.bincount(sentence, _among(present, stems)[word]) / max(1, len(stems))
        total += np.maximum(exact, 0.9 * share**2)
    return _PHRASE * total / len(phrases) ** 1.5


def topic_matches(salience: Salience, phrases: Sequence[str], scorer: Scorer) -> Floats:
    """Also finds the sentences that are about the topic and use none of its words."""
    arrays = salience.arrays
    sentence, word = arrays["cell.sentence"], arrays["cell.word"]
    spread, lengths = np.bincount(word), np.sqrt(arrays["sentence.length"] + 10)

    def by_sentence(values: Floats) -> Floats:  # at most 1
        sums = np.bincount(sentence, values[word]) / lengths
        return sums / (np.abs(sums).max() + 1e-6)

    wanted = [each for phrase in phrases for each in focus_words(phrase)]
    named = _among(salience.stems(), set(map(stem, wanted)))
    if scorer.topics is None:
        return by_sentence(named)
    vectors = _vectors(scorer.topics, arrays["word.id"])  # [U, width]
    topic = _unit(_vectors(scorer.topics, scorer.vocabulary.look_up(wanted)).sum(0))
    overall = _unit(arrays["word.count"] @ vectors)
    near, elsewhere = vectors @ topic, vectors @ _unit(overall - (overall @ topic) * topic)

    direct = _WORDS * by_sentence(named / np.sqrt(spread)) + _TOPIC * by_sentence(near)
    peak = direct.clip(0) / (direct.clip(0).max() + 1e-6)
    # A word that keeps company with the topic in this document, such as a name, carries it too.
    company = np.bincount(word, peak[sentence] - peak.mean()) / (spread + 1)
    relevance = direct + _SHARES_WORDS * by_sentence(company * (spread > 1) * vectors.any(1))
    relevance -= _OTHER_TOPICS * by_sentence((elsewhere - 0.1).clip(0))
    relevance += np.append(_OPENS, _FOLLOWS * peak[:-1])  # the opening tells who and where
    # A topic that the document does not touch changes nothing.
    sure = 1.0 if named.any() else min(1.0, max(0.0, near.max()) / _RELATED) ** 4
    return sure * (relevance - relevance.min())


def _among(present: list[str], stems: set[str]) -> Floats:
    return np.fromiter(map(stems.__contains__, present), float)


def _vectors(topics: Floats, ids: Ints) -> Floats:
    """Zeros for the rarer words, which have none."""
    return topics[np.where(ids < len(topics), ids, UNKNOWN)]


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) + 1e-6)
