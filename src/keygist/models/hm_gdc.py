"""Translation with the whole source document as context (Tan, Zhang, Xiong and Zhou 2019)."""

from abc import abstractmethod

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import Attention, padding_bias
from keygist.layers.decoders import Tensors, unroll
from keygist.layers.document import DocumentContext
from keygist.layers.encoders import BiRNN, summary_vector
from keygist.layers.heads import Prediction
from keygist.layers.transformer import EncoderStack, MultiHeadAttention, with_positions
from keygist.layers.transformer_decoder import DecoderLayer
from keygist.models.base import Generator, real

_PARTS = 3  # a run's sentences are decoded in groups of like length


class Translator(Generator):
    """`read_runs` encodes runs of sentences. `encode` then takes each sentence as a document."""

    inputs = ("source", "states", "contextual", "joined")

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary, width: int) -> None:
        super().__init__(settings, vocabulary)
        self.width, self.use, self.smoothing = width, settings.document, settings.smoothing
        self.joins = settings.scope == "run"
        self.context = DocumentContext(settings, width) if self.use != "none" else None
        self.generate = nn.Linear(width, 1) if settings.copy_head else None

    @abstractmethod
    def read_sentences(self, words: Tensor, mask: Tensor) -> Tensor:
        """[RN, n, e] -> H, [RN, n, d]."""

    @abstractmethod
    def read_document(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """u -> H_S, both [R, N, d]."""

    def read_runs(self, source: Tensor, alone: bool = False) -> Tensors:
        """source [R, N, n] -> `states`, and unless each is read `alone`, `contextual`."""
        mask = real(source)
        states = self.read_sentences(self.source_words(source.flatten(0, 1)), mask.flatten(0, 1))
        if alone or not self.context:
            return {"states": states}
        document = self.read_document(self.context.sentence_vectors(states, mask), mask[..., 0])
        return {"states": states, "contextual": self.context(states, mask, document)}

    def attended(self, batch: Tensors) -> Tensor:
        """What the usual source attention reads."""
        return batch.get("contextual" if self.use in ("encoder", "both") else "", batch["states"])

    def forward(self, batch: Tensors) -> Tensors:
        """`source` is [R, N, n] and `target` [R, N, T]. In the first step, `alone` is set."""
        alone = "alone" in batch
        words = self.read_runs(batch["source"], alone) | {"source": batch["source"].flatten(0, 1)}
        targets = {
            name: batch[name].flatten(0, 1) for name in ("target", "weight") if name in batch
        }
        joined = None
        if self.joins and "contextual" in words:
            joined = words["contextual"] * real(words["source"])[..., None]
            joined = joined.reshape(len(batch["source"]), -1, self.width)
        lengths = real(targets["target"]).sum(1)
        order = lengths.argsort(stable=True)[int((lengths == 0).sum()) :]
        losses = []
        for rows in order.chunk(1 if alone else _PARTS):
            read, written = real(words["source"][rows]).sum(1).max(), lengths[rows].max()
            part = {name: values[:, :read].index_select(0, rows) for name, values in words.items()}
            part |= {name: values[rows, :written] for name, values in targets.items()}
            if joined is not None:
                part["joined"] = joined[rows // batch["source"].shape[1]]
            losses.append(super().forward(part | {"budget": part["target"]})["nll"])
        return {"nll": torch.stack(losses).sum()}


class TransformerTranslator(Translator):
    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, width := settings.embedding)
        inner, layers, heads = settings.hidden, settings.encoder_layers, settings.heads
        self.attentions = nn.ModuleList(MultiHeadAttention(width, heads) for _ in range(layers))
        self.sentences = EncoderStack(width, inner, layers, settings.dropout)
        if self.context:
            self.document = EncoderStack(width, inner, layers, settings.dropout)
        self.sources = 2 if self.use in ("decoder", "both") else 1  # E, and perhaps G
        self.decoder = nn.ModuleList(
            DecoderLayer(width, inner, heads, self.sources, settings.dropout)
            for _ in range(settings.decoder_layers)
        )
        self.norm = nn.LayerNorm(width)
        self.pointer = Attention("bilinear", width, width) if settings.copy_head else None

    def read_sentences(self, words: Tensor, mask: Tensor) -> Tensor:
        return self.sentences(words, mask, self.attentions)

    def read_document(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.document(vectors, mask, self.attentions)

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        states, mask = self.attended(batch), real(batch["source"])
        read = [(states, mask)]
        if self.sources > 1 and "contextual" in batch:
            context = batch["joined" if self.joins else "contextual"]
            read.append((context, context.abs().amax(-1) > 0 if self.joins else mask))
        memory, state = {"states": states}, {}
        for side, (values, kept) in enumerate(read):
            memory[f"padding{side}"] = padding_bias(kept)
            for depth, layer in enumerate(self.decoder):
                projected = layer.sources[side].project(values)  # type: ignore[index, union-attr]
                memory[f"keys{side}.{depth}"], memory[f"values{side}.{depth}"] = projected
        for depth in range(len(self.decoder)):
            state[f"cache{depth}"] = states.new_zeros(states.shape[0], 1, 0, 2 * self.width)
        return memory, state

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        words = self.source_words(tokens.flatten(0, 1))  # [BK, T, d]
        hidden = with_positions(words, state["cache0"].shape[2])
        hidden, after = hidden.view(tokens.shape[0], -1, self.width), {}
        for depth, layer in enumerate(self.decoder):
            sources = [
                (memory[f"keys{side}.{depth}"], memory[f"values{side}.{depth}"], padding)
                for side in range(self.sources)
                if (padding := memory.get(f"padding{side}")) is not None
            ]
            hidden, after[f"cache{depth}"] = layer(hidden, state[f"cache{depth}"], sources)
        hidden = self.norm(hidden)
        scores = self.pointer(hidden, memory["states"]) if self.pointer else hidden[..., :1] * 0
        switch = self.generate(hidden)[..., 0] if self.generate else None
        return Prediction(hidden, (scores + memory["padding0"]).softmax(-1), switch), after


class RecurrentTranslator(Translator):
    """RNNSearch (Bahdanau, Cho and Bengio 2015), attending over h^ctx."""

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, width := settings.hidden)
        self.sentences = BiRNN(settings.embedding, width, settings.encoder_layers, nn.GRU)
        if self.context:
            self.document = BiRNN(width, width, 1, nn.GRU)
        self.bridge, self.attention = nn.Linear(width, width), Attention("additive", width, width)
        self.cell = nn.GRUCell(settings.embedding + width, width)
        self.output = nn.Linear(2 * width + settings.embedding, settings.embedding)

    def read_sentences(self, words: Tensor, mask: Tensor) -> Tensor:
        return self.sentences(words, mask)[0]

    def read_document(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.document(vectors, mask)[0]

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        states, mask = self.attended(batch), real(batch["source"])
        memory = {"states": states, "keys": self.attention.keys(states)}
        first = self.bridge(summary_vector(states, mask)).tanh()[:, None]
        return memory | {"padding": padding_bias(mask)}, {"hidden": first}

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        def step(state: Tensors, word: Tensor) -> tuple[list[Tensor], Tensors]:
            before = state["hidden"]  # [B, K, d]
            weights = (self.attention(before, memory["keys"]) + memory["padding"]).softmax(-1)
            inputs = torch.cat([word, weights @ memory["states"]], -1)
            hidden = self.cell(inputs.flatten(0, 1), before.flatten(0, 1)).view(before.shape)
            return [hidden, inputs, weights], {"hidden": hidden}

        words = self.source_words(tokens.flatten(1)).view(*tokens.shape, -1)
        (hidden, inputs, weights), after = unroll(step, state, words)
        features = self.output(self.dropout(torch.cat([hidden, inputs], -1))).tanh()
        switch = self.generate(hidden)[..., 0] if self.generate else None
        return Prediction(features, weights, switch), after
