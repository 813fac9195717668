"""Entity linking with dynamic context augmentation (Yang et al. 2019)."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from keygist.config import NetworkSettings
from keygist.features.batch import Arrays
from keygist.features.knowledge import TYPES, Ints
from keygist.features.linked import TIES, link_in_turn, mention_order
from keygist.features.mentions import CONTEXT, CUES, HISTORY, MentionReader, stack_mentions
from keygist.features.vocabulary import Vocabulary
from keygist.layers.affinity import Affinity, ConvolutionalMatch
from keygist.layers.attention import MASKED
from keygist.layers.decoders import Tensors
from keygist.models.base import Scorer, real
from keygist.text.mentions import Mention

MARGIN, DISCOUNT = 0.01, 0.9
_WORDS_KEPT, _ENTITIES_KEPT, _TYPE_WIDTH, _TOPIC_WIDTH = CONTEXT // 2, 7, 5, 16
_FORGETTING = 0.3  # of the mentions, shown no history, as a name unseen in training has none


class DCA(Scorer):
    """A batch has a row for each mention; see features.mentions and features.linked."""

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        assert vocabulary.base
        self.settings, self.vocabulary, self.base = settings, vocabulary, vocabulary.base
        width, pooling = settings.embedding, settings.pooling
        self.word_vectors = nn.Buffer(torch.zeros(len(vocabulary), width))
        self.entity_vectors = nn.Buffer(torch.zeros(len(self.base.names), width))
        convolves = settings.local == "convolution"
        self.local = (
            ConvolutionalMatch(width) if convolves else Affinity(width, _WORDS_KEPT, pooling)
        )
        sets = ("linked", "neighbours")[: ("none", "linked", "neighbours").index(settings.dynamic)]
        self.dynamic = nn.ModuleDict(
            {name: Affinity(width, _ENTITIES_KEPT, pooling) for name in sets}
        )
        self.types = nn.Parameter(0.3 * torch.randn(TYPES, _TYPE_WIDTH))
        inputs = 3 + len(sets)
        if settings.cues:
            # What a title adds to the name, such as `football team`, against the words round it.
            self.topics = nn.ModuleList(
                nn.Embedding(len(vocabulary), _TOPIC_WIDTH) for _ in range(5)
            )
            for weight in self.topics.parameters():
                nn.init.normal_(weight, std=0.03)
            inputs += CUES + TIES * bool(sets) + _TYPE_WIDTH + 2 * _TOPIC_WIDTH + 1
        self.network = nn.Sequential(
            nn.Linear(inputs, settings.hidden),
            nn.ReLU(),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.hidden, 1),
        )

    def features(self, batch: Tensors, kept: Tensor) -> list[Tensor]:
        """Each [M, c]: Psi, the log prior, the type score, and Phi and Phi' if they are used."""
        entities, words = self.entity_vectors[batch["candidates"]], batch["words"]
        if self.settings.local == "convolution":
            described = batch["descriptions"]
            local = self.local(
                self.word_vectors[words], real(words), self.word_vectors[described], real(described)
            )
        else:
            local = self.local(entities, kept, self.word_vectors[words], real(words))
        types, priors = self.types[batch["types"]], batch["priors"]
        # A mention of no given type has its candidates' mean one.
        own = torch.where(
            real(batch["type"])[..., None], self.types[batch["type"]], priors[:, None] @ types
        )
        coherence = [
            affinity(entities, kept, self.entity_vectors[batch[name]], real(batch[name]))
            for name, affinity in self.dynamic.items()
        ]
        return [local, priors.clamp(min=1e-30).log() * kept / 3, (types * own).sum(-1), *coherence]

    def score(self, batch: Tensors) -> Tensors:
        kept = self._shortlisted(batch)
        features = torch.stack(self.features(batch, kept), -1)
        if self.settings.cues:
            features = torch.cat([features, *self._cues(batch)], -1)
        return {"candidate": self.network(features)[..., 0].float().masked_fill(~kept, MASKED)}

    def _shortlisted(self, batch: Tensors) -> Tensor:
        """Half of the places go to those that suit the context best, and the rest by prior."""
        kept, places = real(batch["candidates"]), self.settings.shortlist
        if not places:
            return kept
        context = self.word_vectors[batch["words"]].sum(1, keepdim=True)
        suited = (self.entity_vectors[batch["candidates"]] * context).sum(-1) + 1e-3 * batch[
            "priors"
        ]
        chosen = _ranks(suited.masked_fill(~kept, MASKED)) < places // 2
        return kept & (_ranks(batch["priors"] + 2 * (chosen & kept)) < places)

    def _cues(self, batch: Tensors) -> list[Tensor]:
        def topic(ids: Tensor, table: nn.Module) -> Tensor:
            shown = functional.dropout(real(ids).float(), self.settings.dropout, self.training)
            total = (table(ids) * shown[..., None]).sum(-2)
            return total / real(ids).sum(-1, keepdim=True).clamp(min=1).sqrt()

        parts = batch["titles"], batch["words"], batch["opening"], *batch["beside"].chunk(2, -1)
        titles, *around = map(topic, parts, self.topics, strict=True)
        context, cues = torch.stack(around).sum(0)[:, None], batch["cues"]
        if self.training:
            recalled = torch.rand_like(cues[:, :1, :1]) > _FORGETTING
            cues = torch.cat([cues[..., :HISTORY] * recalled, cues[..., HISTORY:]], -1)
        fit = (titles * context).sum(-1, keepdim=True)
        ties = [batch["ties"]] if self.dynamic else []
        return [cues, *ties, self.types[batch["types"]], titles, context.expand_as(titles), fit]

    def forward(self, batch: Tensors) -> Tensors:
        """`answer` is the right candidate's place, or -1. For REINFORCE, see `lesson`."""
        scores, answers = self.score(batch)["candidate"], batch["answer"][:, None]
        if self.settings.objective == "reinforce":
            sampled = scores.log_softmax(-1).gather(1, batch["sampled"][:, None])[:, 0]
            return {"nll": -(batch["returns"] * sampled).sum()}
        right = scores.gather(1, answers.clamp(min=0))
        counted = (answers >= 0) & (right > MASKED / 2)
        if self.settings.objective == "softmax":
            return {"nll": ((scores.logsumexp(-1, keepdim=True) - right) * counted).sum()}
        wrong = torch.arange(scores.shape[1], device=scores.device) != answers
        return {"nll": ((MARGIN - right + scores).relu() * wrong * counted).sum()}

    def units(self, batch: Arrays) -> int:
        return int((batch["answer"] >= 0).sum())

    def lesson(self, batch: Arrays, step: int, late: bool) -> Arrays:
        """Adds each mention's context: the right links before it, or for REINFORCE sampled ones."""
        if self.settings.objective != "reinforce":
            return self._walk(batch, lambda arrays: arrays["answer"], step)[0]
        self.eval()
        batch, picks, orders = self._walk(
            batch, lambda arrays: self._chances(arrays).multinomial(1)[:, 0].numpy(), step
        )
        returns = np.zeros(len(picks), np.float32)
        for order in orders:
            answers = batch["answer"][order]
            returns[order] = discounted_returns((picks[order] != answers) & (answers >= 0))
        return batch | {"sampled": picks, "returns": returns}

    def dev_loss(self, batch: Tensors) -> Tensor:
        """Wrong links, made as in use; a little of the doubt in the right ones breaks ties."""
        arrays = {name: tensor.cpu().numpy() for name, tensor in batch.items()}
        arrays, picks, _ = self._walk(arrays, lambda own: self._chances(own).argmax(-1).numpy(), 0)
        answers = arrays["answer"]
        doubt = 1 - self._chances(arrays).numpy()[np.arange(len(picks)), answers]
        return torch.tensor(((picks != answers) + 0.1 * doubt)[answers >= 0].sum())

    @torch.no_grad()
    def _chances(self, arrays: Arrays) -> Tensor:
        batch = {name: torch.from_numpy(a).to(self.types.device) for name, a in arrays.items()}
        return self.score(batch)["candidate"].softmax(-1).cpu()

    def _walk(
        self, batch: Arrays, pick: Callable[[Arrays], Ints], seed: int
    ) -> tuple[Arrays, Ints, list[Ints]]:
        """The batch with its contexts, the picks, and each document's order."""
        sizes, contexts = np.count_nonzero(batch["candidates"], 1), {}
        documents = np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch["document"])) + 1)
        orders = [
            own[mention_order(own.tolist(), sizes[own].tolist(), self.settings.order, seed)]
            for own in documents
        ]

        def choose(mentions: Ints, arrays: Arrays) -> Ints:
            for row, mention in enumerate(mentions.tolist()):
                contexts[mention] = {
                    name: arrays[name][row] for name in arrays.keys() - batch.keys()
                }
            return pick(arrays)

        def read(mentions: Ints) -> Arrays:
            return {name: array[mentions] for name, array in batch.items()}

        picks = link_in_turn(orders, read, choose, self.base, self.settings)
        return batch | stack_mentions([contexts[at] for at in range(len(sizes))]), picks, orders

    def sample(self) -> Arrays:
        """A batch to trace."""
        reader = MentionReader("a", self.vocabulary)
        mention = reader.arrays(Mention(0, 1), dict.fromkeys("abc", 0.3))
        batch = stack_mentions([mention, mention]) | {"document": np.arange(2)}
        return self._walk(batch, lambda _: np.zeros(2, np.int64), 0)[0]


def discounted_returns(wrong: np.ndarray) -> np.ndarray:
    """G_t, for an episode's links in the order in which they were made."""
    return -wrong.mean() * DISCOUNT ** np.arange(len(wrong))[::-1]


def _ranks(values: Tensor) -> Tensor:
    """[M, c]: how many of each one's row are greater."""
    return (values[:, None] > values[..., None]).sum(-1)
