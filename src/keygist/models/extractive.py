"""Our extractive model. It predicts which words and word pairs a summary will hold.

Every word of a document is then a training example, where sentence labels give only a few; and
the selection can tell what a sentence adds to those already chosen.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from keygist.config import NetworkSettings
from keygist.features.sentence_features import BIGRAM_FEATURES, SENTENCE_FEATURES, WORD_FEATURES
from keygist.features.vocabulary import Vocabulary
from keygist.layers.decoders import Tensors
from keygist.layers.tables import PROFILE, History, rows, sum_by
from keygist.models.base import Scorer
from keygist.text.headings import Role

TOPIC_WORDS = 16_000  # the commonest have a topic vector
_SENTENCE_WEIGHT = 15.0  # sentences are few beside words


class Extractive(Scorer):
    """Axes: U words, S sentences, P bigrams."""

    profile: Tensor
    topics: Tensor  # not read here: `focus` finds related words by it

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        width, narrow = settings.hidden, settings.hidden // 3
        self.word_history, self.bigram_history = (
            History("word", 0.15, doubt=6),
            History("bigram", 0.03, doubt=20),
        )
        self.sentence_history = History("sentence", 0.06, doubt=15)
        self.dropout = nn.Dropout(settings.dropout)
        self.register_buffer("profile", torch.zeros(len(vocabulary), PROFILE))
        self.register_buffer(
            "topics", torch.zeros(min(len(vocabulary), TOPIC_WORDS), settings.embedding)
        )
        self.word_in = nn.Linear(PROFILE + WORD_FEATURES + 4, width)
        self.word_out = nn.Linear(width, narrow)
        self.role = nn.Embedding(len(Role), width)
        nn.init.zeros_(self.role.weight)
        self.sentence_in = nn.Linear(SENTENCE_FEATURES + 6 + width + 2 * narrow, width)
        self.context = nn.Linear(4 * width, width)
        self.sentence_out = nn.Linear(width, 1 + 2 * narrow)
        self.word_again = nn.Linear(width + narrow, width)
        self.word_head = nn.Linear(width, 2 + 2 * narrow)
        self.bigram_in = nn.Linear(BIGRAM_FEATURES + 2, narrow)
        self.bigram_ends = nn.Linear(width, 2 * narrow)
        self.bigram_head = nn.Sequential(nn.Linear(narrow, narrow), nn.ReLU(), nn.Linear(narrow, 1))
        self.narrow = narrow

    def score(self, batch: Tensors) -> Tensors:
        """Logits. `word` is [U, 2]: a summary has the word; having it, it has it once more."""
        narrow = self.narrow
        cell_word, cell_sentence = batch["cell.word"], batch["cell.sentence"]
        lengths = batch["sentence.length"][:, None]
        given = [rows(self.profile, batch["word.id"]), batch["word.features"]]
        words = self.word_in(torch.cat([*given, self.word_history(batch)], 1)).relu()  # [U, d]

        bigrams = torch.cat([batch["bigram.features"], self.bigram_history(batch)], 1)
        bigrams = self.bigram_in(bigrams) + _ends(self.bigram_ends(words), batch)  # [P, d / 3]

        told = rows(self.word_out(words).relu(), cell_word)
        paired = rows(bigrams.relu(), batch["token.bigram"])
        given = [
            batch["sentence.features"],
            self.sentence_history(batch),
            rows(words, batch["sentence.first_word"]),
            sum_by(told, cell_sentence, lengths) / (lengths + 3),
            sum_by(paired, batch["token.sentence"], lengths) / (lengths + 3),
        ]
        sentences = (
            self.sentence_in(torch.cat(given, 1)) + self.role(batch["sentence.role"])
        ).relu()
        sizes, document = batch["document.sentences"][:, None], batch["sentence.document"]
        around = [
            sentences,
            rows(sentences, batch["sentence.previous_sentence"]),
            rows(sentences, batch["sentence.next_sentence"]),
            rows(sum_by(sentences, document, sizes) / sizes, document),
        ]
        sentences = sentences + self.context(torch.cat(around, 1)).relu()  # [S, d]
        logits, for_words, for_bigrams = self.sentence_out(self.dropout(sentences)).split(
            [1, narrow, narrow], 1
        )

        # The log of a sum of exponentials is led by a word's best sentence, and grows with more.
        places = sum_by(rows(_bounded_exp(for_words), cell_sentence), cell_word, words).log()
        words = words + self.word_again(torch.cat([words, places], 1)).relu()
        word_logits, ends = self.word_head(words).split([2, 2 * narrow], 1)
        tokens = rows(_bounded_exp(for_bigrams), batch["token.sentence"])
        bigrams = (
            bigrams + sum_by(tokens, batch["token.bigram"], bigrams).log() + _ends(ends, batch)
        )
        bigram_logits = self.bigram_head(bigrams.relu())[:, 0] - 3
        return {"sentence": logits[:, 0] - 2, "word": word_logits - 1, "bigram": bigram_logits}

    def forward(self, batch: Tensors) -> Tensors:
        logits = {name: value.float() for name, value in self.score(batch).items()}
        counts, most = batch["word.label"], batch["word.count"]
        present, more = logits["word"].unbind(1)
        # A geometric law for the count; past the source's own count nothing is known or needed.
        repeats = (torch.minimum(counts, most) - 1).clamp(min=0) * F.softplus(-more)
        repeats = repeats + ((counts > 0) & (counts < most)) * F.softplus(more)
        words = _log_loss(present, counts > 0) + repeats.sum()
        # A sentence's target grows with its share of the summary's bigrams: it is less noisy
        # than the oracle's choice among near equals.
        shared, lengths = batch["bigram.label"] > 0, batch["sentence.length"]
        hits = sum_by(shared[batch["token.bigram"], None], batch["token.sentence"], lengths)[:, 0]
        target = (2 * (hits / (lengths + 5)) ** 2).clamp(max=1)
        return {
            "nll": words + _log_loss(logits["bigram"], shared),
            "sentences": _SENTENCE_WEIGHT * _log_loss(logits["sentence"], target),
        }


def _ends(words: Tensor, batch: Tensors) -> Tensor:
    """[U, 2h] -> [P, h]: the first half of a bigram's left word plus the second of its right."""
    left, right = words.chunk(2, 1)
    return rows(left, batch["bigram.left_word"]) + rows(right, batch["bigram.right_word"])


def _bounded_exp(values: Tensor) -> Tensor:
    return values.float().clamp(-15, 15).exp()


def _log_loss(logits: Tensor, target: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, target.float(), reduction="sum")
