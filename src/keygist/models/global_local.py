"""Xiao and Carenini 2019: a sentence is judged beside its section and its whole document."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from keygist.config import PAPER_WORDS, NetworkSettings
from keygist.features.vocabulary import UNKNOWN, Vocabulary
from keygist.layers.decoders import Tensors
from keygist.layers.encoders import BiRNN
from keygist.layers.tables import rows, sum_by
from keygist.models.base import Scorer

_MLP = 100


class GlobalLocal(Scorer):
    """Axes: S sentences, C sections, B documents. `hidden` is the paper's 2H."""

    positive_weight: Tensor

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        width = settings.hidden
        self.embedding = nn.Embedding(len(vocabulary), settings.embedding)
        nn.init.normal_(self.embedding.weight, std=0.4)  # about GloVe's spread
        self.embedding.weight.requires_grad = not settings.vectors
        self.encoder = BiRNN(settings.embedding, width, settings.encoder_layers, nn.GRU)
        self.contexts = {"both": ["global", "local"], "none": []}.get(
            settings.context, [settings.context]
        )
        self.attentive = settings.decoder == "attentive"
        if self.attentive:  # W [context; sentence], in two halves, so that each is applied once
            self.from_context = nn.Linear(width, 2 * width)
            self.from_sentence = nn.Linear(width, 2 * width, bias=False)
            self.attention = nn.Linear(2 * width, 1, bias=False)
        inputs = width * (2 if self.attentive else 1 + len(self.contexts))
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Sequential(
            nn.Linear(inputs, _MLP), nn.ReLU(), self.dropout, nn.Linear(_MLP, 1)
        )
        self.register_buffer("positive_weight", torch.ones(1))

    def encode(self, batch: Tensors) -> Tensors:
        """`sentence` [S, 2H], `local` [C, 2H] and `global` [B, 2H]."""
        known = (batch["token.id"] != UNKNOWN)[:, None].float()
        table = batch["sentence.length"]
        sums = sum_by(self.embedding(batch["token.id"]) * known, batch["token.sentence"], table)
        means = sums / sum_by(known, batch["token.sentence"], table).clamp(min=1)

        sizes, document = batch["document.sentences"], batch["sentence.document"]
        offsets = sizes.cumsum(0) - sizes
        steps = torch.arange(sizes.max(), device=sizes.device)  # type: ignore[call-overload]
        mask = steps < sizes[:, None]  # [B, N]
        states, whole = self.encoder(F.embedding((offsets[:, None] + steps) * mask, means), mask)
        # A zero state on each side of every document stands for f_0 and b_{N+1}.
        padded = F.pad(states * mask[..., None], (0, 0, 1, 1))
        index = torch.arange(document.shape[0], device=sizes.device)
        slots = document * padded.shape[1] + index - offsets[document] + 1
        flat = padded.flatten(0, 1)
        ahead, back = flat.chunk(2, 1)
        first, last = slots[batch["section.first_sentence"]], slots[batch["section.last_sentence"]]
        local = [
            rows(ahead, last) - rows(ahead, first - 1),
            rows(back, first) - rows(back, last + 1),
        ]
        return {"sentence": rows(flat, slots), "local": torch.cat(local, 1), "global": whole}

    def score(self, batch: Tensors) -> Tensors:
        encoded = {name: self.dropout(value) for name, value in self.encode(batch).items()}
        owner = {"global": batch["sentence.document"], "local": batch["sentence.section"]}
        contexts = [rows(encoded[name], owner[name]) for name in self.contexts]
        if self.attentive:
            own = self.from_sentence(encoded["sentence"])
            keys = [rows(self.from_context(encoded[name]), owner[name]) for name in self.contexts]
            weights = torch.cat([self.attention(torch.tanh(key + own)) for key in keys], 1).softmax(
                1
            )
            contexts = [weights[:, :1] * contexts[0] + weights[:, 1:] * contexts[1]]
        return {"sentence": self.output(torch.cat([*contexts, encoded["sentence"]], 1))[:, 0]}

    def forward(self, batch: Tensors) -> Tensors:
        logits, labels = self.score(batch)["sentence"].float(), batch["sentence.label"]
        weight = self.positive_weight
        return {
            "nll": F.binary_cross_entropy_with_logits(
                logits, labels, None, reduction="sum", pos_weight=weight
            )
        }

    def dev_loss(self, batch: Tensors) -> Tensor:
        """1 - ROUGE-2 of each document's best 200 words, summed: the paper's choice of model."""
        logits, lengths = self.score(batch)["sentence"], batch["sentence.length"]
        loss = logits.new_zeros((), dtype=torch.float32)
        for document, reference in enumerate(batch["document.reference"]):
            own = torch.nonzero(batch["sentence.document"] == document)[:, 0]
            own = own[logits[own].argsort(descending=True, stable=True)]
            chosen = own[lengths[own].cumsum(0) - lengths[own] < PAPER_WORDS]
            bigrams = batch["token.bigram"][torch.isin(batch["token.sentence"], chosen)]
            distinct, counts = bigrams.unique(return_counts=True)
            shared = torch.minimum(counts, batch["bigram.label"][distinct]).sum()
            loss += 1 - 2 * shared / (len(bigrams) + reference)
        return loss
