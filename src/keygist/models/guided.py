"""keygist's own mix: a pointer-generator steered by keywords, a length budget and a style.

The tagger and the key gate follow Li et al. 2020; the keyword vector enters attention and the
copy switch as in Li et al. 2018. Keywords are marked in place, not encoded as a second sequence,
so the user's words and the tagger's take one path and no second encoder pass is needed.
"""

import torch
from torch import Tensor, nn

from keygist.config import CLOSENESS_LEVELS, STYLES, NetworkSettings
from keygist.features.controls import BUDGET_IDS
from keygist.features.source import TRAIT_IDS
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import Attention, padding_bias
from keygist.layers.decoders import LSTMDecoder, Tensors
from keygist.layers.encoders import BiRNN
from keygist.layers.gates import SelectiveGate
from keygist.layers.heads import Prediction
from keygist.layers.keywords import tagger_loss
from keygist.layers.trail import SIGNALS, Trail, follow_trail, start_trail
from keygist.models.base import Generator, real

_TRAIT_WIDTH = 32
_TAGGER_WEIGHT = 0.3


class _Look(nn.Module):
    """One round of attention. The query also decides how far to trust each of the trail's hints."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention("bilinear", width, width)
        self.trust = nn.Linear(width, SIGNALS + 1)

    def forward(self, query: Tensor, memory: Tensors, trail: Trail) -> tuple[Tensor, Tensor]:
        """query [B, Q, d] -> attention [B, Q, n] and context [B, Q, d]."""
        trust = self.trust(query).float()
        hints = (trust[:, :, None, 1:] @ trail.signals)[:, :, 0]
        hints = 2 * hints + trust[..., :1] * memory["salience"][:, None]
        scores = self.attention(query, memory["states"]) + hints + memory["padding"]
        attention = scores.softmax(-1)
        return attention, attention @ memory["states"]


class Guided(Generator):
    inputs = ("source", "traits", "focus", "style", "closeness")
    stems: Tensor

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width = settings.embedding, settings.hidden
        self.input_scale = (embedding / 2) ** 0.5
        self.register_buffer("stems", torch.tensor(vocabulary.stem_ids(), dtype=torch.int32))
        self.hashed_words = _table(settings.word_buckets, _TRAIT_WIDTH, 0.1)
        self.traits = _table(TRAIT_IDS, _TRAIT_WIDTH, 0.4)
        self.focus = nn.Parameter(torch.randn(_TRAIT_WIDTH))
        self.encoder = BiRNN(embedding + 2 * _TRAIT_WIDTH, width, settings.encoder_layers)
        self.tagger = nn.Linear(width, 1)
        self.gate = SelectiveGate(width)
        self.source_norm = nn.LayerNorm(width)
        self.styles = _table(len(STYLES), width, 0.1)
        self.closeness = _table(CLOSENESS_LEVELS + 1, width, 0.1)
        self.guide = nn.Linear(width, width)
        self.budgets = _table(BUDGET_IDS, embedding, 0.1)
        self.read = nn.Linear(width, embedding)
        self.decoder = LSTMDecoder(2 * embedding, width)
        self.unsaid = nn.Parameter(torch.randn(width) * 0.3)
        self.skip = nn.Linear(2 * embedding, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.looks = nn.ModuleList(_Look(width) for _ in range(2))
        self.think = nn.Sequential(
            nn.Linear(2 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.conclude = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, embedding)
        self.switches = nn.Linear(4 * width, 2)

    def stem(self, tokens: Tensor) -> Tensor:
        size = self.embedding.num_embeddings
        return torch.where(tokens < size, self.stems[self.known(tokens)].long(), tokens)

    def embed(self, tokens: Tensor) -> Tensor:
        """A word shares half its vector with its stem, so `urged` helps to write `urges`."""
        known = self.known(tokens)
        return self.embedding(torch.stack([known, self.stems[known].long()])).sum(0)

    def output_table(self) -> Tensor:
        table = super().output_table()
        return table + table[self.stems[: self.writable].long()]

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        source, traits, focus = batch["source"], batch["traits"], batch["focus"]
        mask = real(source)
        words = self.embed(source)
        hashed = self.hashed_words(traits[..., 0] % self.hashed_words.num_embeddings)
        marks = self.traits(traits[..., 1:]).sum(2) + focus[..., None] * self.focus
        inputs = torch.cat(
            [self.dropout(torch.cat([words * self.input_scale, hashed], -1)), marks], -1
        )
        states, summary = self.encoder(inputs, mask)
        tags = self.tagger(states)[..., 0].float()  # [B, n]
        salience = tags.sigmoid() * mask
        weights = (salience + 4 * focus)[:, None]
        keywords = (weights @ states)[:, 0] / weights.sum(-1).clamp(min=1e-6)  # k: [B, d]
        levels = torch.arange(CLOSENESS_LEVELS + 1.0, device=source.device)
        blend = (1 - (batch["closeness"][:, None] - levels).abs()).relu()  # of the two nearest
        dials = self.styles(batch["style"]) + (blend[..., None] * self.closeness.weight).sum(1)
        gate = self.gate(states, keywords)
        memory = {
            "states": self.source_norm(states * gate),
            "gate": gate.mean(-1),
            "keywords": torch.maximum(salience, focus),
            "padding": padding_bias(mask),
            "words": words,
            "stems": self.stem(source),
            "focus": focus,
            "tags": tags,
            "salience": 4 * salience,
            "guide": (self.guide(keywords) + dials)[:, None],
        }
        return memory, {**self.decoder.start(summary + dials), "trail": start_trail(source)}

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        trail = follow_trail(memory["stems"], memory["focus"], self.stem(tokens), state["trail"])
        words = self.embed(tokens) * self.input_scale + 3 * self.budgets(budget)
        read = self.read(trail.cursor @ memory["states"])
        inputs = self.dropout(torch.cat([words.flatten(1, 2), read], -1))  # [B, Q, 2e]
        hidden, after = self.decoder(inputs.view(*tokens.shape, -1), state)
        unsaid = trail.pending.sum(-1, keepdim=True).clamp(max=1) * self.unsaid
        query = self.norms[0](2 * hidden + self.skip(inputs) + memory["guide"] + unsaid)
        _, glance = self.looks[0](query, memory, trail)
        query = self.norms[1](query + self.think(self.dropout(torch.cat([query, glance], -1))))
        attention, context = self.looks[1](query, memory, trail)
        joined = torch.cat([query, context], -1)
        conclusion = torch.relu(self.conclude(self.dropout(joined)))
        guide = memory["guide"].expand_as(query)
        switches = self.switches(torch.cat([joined, conclusion, guide], -1))
        # Leaning towards the attended word's vector favours its other inflections.
        features = self.output(conclusion) + switches[..., 1:] * (attention @ memory["words"])
        return Prediction(features, attention, switches[..., 0]), {**after, "trail": trail.state}

    def penalty(self, batch: Tensors, memory: Tensors, prediction: Prediction) -> dict[str, Tensor]:
        return {"tagger": _TAGGER_WEIGHT * tagger_loss(memory["tags"], batch)}


def _table(rows: int, width: int, spread: float) -> nn.Embedding:
    table = nn.Embedding(rows, width)
    nn.init.normal_(table.weight, std=spread)
    return table
