"""The keyword-guided co-selective summariser (Li, Zhu, Zhang, Zong and He 2020)."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.batch import Arrays
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import Attention, padding_bias
from keygist.layers.decoders import Tensors, unroll
from keygist.layers.encoders import BiRNN, summary_vector
from keygist.layers.fusion import FUSIONS
from keygist.layers.gates import SelectiveGate
from keygist.layers.heads import Prediction, dual_pointer
from keygist.layers.keywords import list_keywords, tagger_loss, word_means
from keygist.models.base import Generator, real

_SUMMARISER_BATCHES, _TAGGER_BATCHES = 100, 10


class Coselective(Generator):
    inputs = ("source", "traits", "focus")

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width, self.settings = settings.embedding, settings.hidden, settings
        self.encoder = BiRNN(embedding, width, settings.encoder_layers)
        self.tagger = nn.Linear(width, 1)
        self.sentence_gate = SelectiveGate(width) if settings.gate != "none" else None
        self.list_gate = SelectiveGate(width) if settings.gate == "co" else None
        self.bridge = nn.Linear(width, width)
        self.on_sentence, self.on_list = (Attention("additive", width, width) for _ in range(2))
        self.fusion = FUSIONS[settings.fusion](width)
        self.cell = nn.LSTMCell(embedding + self.fusion.width, width)
        joined = width + self.fusion.width
        self.output = nn.Linear(joined, embedding)
        self.generate = nn.Linear(joined + embedding, 1) if settings.copy != "none" else None

    def lesson(self, batch: Arrays, step: int, late: bool) -> Arrays:
        """The tagger has its turn throughout; the summariser is given gold keywords until late."""
        if step % (_SUMMARISER_BATCHES + _TAGGER_BATCHES) >= _SUMMARISER_BATCHES:
            return batch | {"tagger_only": np.ones(len(batch["source"]))}
        return batch if late else batch | {"given": batch["keywords"]}

    def forward(self, batch: Tensors) -> Tensors:
        if "tagger_only" not in batch:
            return super().forward(batch)
        states, _ = self.encoder(self.source_words(batch["source"]), real(batch["source"]))
        return {"tagger": tagger_loss(self.tagger(states)[..., 0], batch)}

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        words, mask = self.source_words(batch["source"]), real(batch["source"])
        sentence, sentence_summary = self.encoder(words, mask)  # h^r, a^r
        chances = self.tagger(sentence)[..., 0].float().sigmoid()
        tagged = word_means(chances, batch) > self.settings.threshold
        keywords = list_keywords(batch, batch.get("given", tagged).bool(), self.training)
        listed, list_summary = keywords.read(self.encoder, words)  # h^k, a^k
        memory = {"keywords": keywords.places.sum(1), "places": keywords.places}
        if self.sentence_gate:
            guide = sentence_summary if self.settings.gate == "self" else list_summary
            gate = self.sentence_gate(sentence, guide)
            sentence, memory["gate"] = sentence * gate, gate.mean(-1)
        if self.list_gate:
            listed = listed * self.list_gate(listed, sentence_summary)
        memory |= {"states": sentence, "keys": self.on_sentence.keys(sentence)}
        memory |= {"list": listed, "list_keys": self.on_list.keys(listed)}
        memory |= {"padding": padding_bias(mask), "list_padding": padding_bias(keywords.mask)}
        hidden = self.bridge(summary_vector(sentence, mask)).tanh()[:, None].float()
        return memory, {"hidden": hidden, "cell": torch.zeros_like(hidden)}

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        words = self.embed(tokens) * self.input_scale
        (joined, attention, on_list), after = unroll(partial(self._step, memory), state, words)
        prediction = Prediction(self.output(self.dropout(joined)), attention)
        if self.generate:
            switch = self.generate(torch.cat([joined, words.flatten(1, 2)], -1))[..., 0]
            prediction = prediction._replace(switch=switch)
        if self.settings.copy == "dual":
            prediction = prediction._replace(
                pointer=dual_pointer(attention, on_list, memory["places"])
            )
        return prediction, after

    def _step(self, memory: Tensors, state: Tensors, word: Tensor) -> tuple[list[Tensor], Tensors]:
        before = state["hidden"]  # s_(t-1): [B, K, d]
        attention = (self.on_sentence(before, memory["keys"]) + memory["padding"]).softmax(-1)
        on_list = (self.on_list(before, memory["list_keys"]) + memory["list_padding"]).softmax(-1)
        context = self.fusion(attention @ memory["states"], on_list @ memory["list"], before)
        hidden, cell = self.cell(
            torch.cat([word, context], -1).flatten(0, 1),
            (before.flatten(0, 1), state["cell"].flatten(0, 1)),
        )
        after = {"hidden": hidden.view_as(before), "cell": cell.view_as(before)}
        return [torch.cat([after["hidden"], context], -1), attention, on_list], after
