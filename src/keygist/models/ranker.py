"""Our keyword ranker: a small tagger finds where phrases begin and end; counts say which matter."""

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.candidates import FACETS, PHRASE_FEATURES, TOKEN_FEATURES
from keygist.features.source import TAG_COUNT
from keygist.features.vocabulary import Vocabulary
from keygist.layers.decoders import Tensors
from keygist.layers.tables import PROFILE, History, rows, sum_by
from keygist.models.base import Scorer

_LIMIT = 20.0  # of a logit, so that its exponential can be summed as it is


class Ranker(Scorer):
    """Axes: T tokens, O occurrences, P phrases."""

    profile: Tensor

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        width = settings.hidden
        self.register_buffer("profile", torch.zeros(len(vocabulary), PROFILE))
        self.phrase_history = History("phrase", usual_rate=0.02, doubt=15)
        self.tag = nn.Embedding(TAG_COUNT, width)
        nn.init.normal_(self.tag.weight, std=0.1)
        self.token_in = nn.Linear(PROFILE + TOKEN_FEATURES, width)
        self.convolution = nn.Linear(3 * width, width)
        self.places = nn.Linear(width, 3 * width)  # as a first, a last and any token
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Sequential(
            nn.Linear(width + PHRASE_FEATURES + 2 * FACETS, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def score(self, batch: Tensors) -> Tensors:
        given = [rows(self.profile, batch["token.id"]), batch["token.features"]]
        tokens = self.token_in(torch.cat(given, 1)) + self.tag(batch["token.tag"])
        tokens = self.dropout(tokens.relu())  # [T, d]
        sides = [rows(tokens, batch[f"token.{side}_token"]) for side in ("previous", "next")]
        tokens = tokens + self.convolution(torch.cat([tokens, *sides], 1)).relu()
        first, last, inside = self.places(self.dropout(tokens)).chunk(3, 1)
        phrase, counts = batch["occurrence.phrase"], batch["phrase.occurrences"][:, None]
        spans = sum_by(rows(inside, batch["member.token"]), batch["member.occurrence"], phrase)
        spans = spans + rows(first, batch["occurrence.first_token"])
        spans = (spans + rows(last, batch["occurrence.last_token"])).relu()  # [O, d]
        given = [sum_by(spans, phrase, counts) / counts, batch["phrase.features"]]
        phrases = torch.cat([*given, self.phrase_history(batch)], 1)  # [P, ...]
        return {"phrase": self.output(phrases)[:, 0].clamp(-_LIMIT, _LIMIT)}

    def forward(self, batch: Tensors) -> Tensors:
        """A softmax over each document's phrases, since sets differ in how many they label."""
        logits, document = self.score(batch)["phrase"].float(), batch["phrase.document"]
        labels = batch["phrase.label"]
        sums = sum_by(torch.stack([logits.exp(), labels], 1), document, batch["document.phrases"])
        total, positives = rows(sums, document).unbind(1)
        return {"nll": (labels * (total.log() - logits) / positives.clamp(min=1).sqrt()).sum()}
