"""Graph-to-sequence comment generation (Li, Xu, He, Yan, Wu and Sun 2019)."""

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.topic_graph import TITLED, Kind
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import MASKED, Attention, padding_bias
from keygist.layers.decoders import LSTMDecoder, Tensors
from keygist.layers.encoders import masked_mean
from keygist.layers.graph import GraphConvolution, VertexEncoder
from keygist.layers.heads import Prediction
from keygist.layers.transformer import TransformerLayer
from keygist.models.base import Generator, real

_NEVER_COPY = 100.0  # added to the switch's logit


class Graph2Seq(Generator):
    """The source is the keywords' tokens; see features.article."""

    inputs = ("source", "names", "kinds", "members", "edges")

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width, layers = settings.embedding, settings.hidden, settings.graph_layers
        self.initial = settings.initial
        self.kind = nn.Embedding(TITLED + 1, embedding)
        self.vertex_encoder = VertexEncoder(settings) if settings.vertex_layers else None
        # The baselines have no edges: their words or sentences meet through self-attention.
        mixed = 0 if settings.baseline == "none" else layers
        self.mixers = nn.ModuleList(
            TransformerLayer(embedding, settings.heads, settings.dropout) for _ in range(mixed)
        )
        self.convolution = GraphConvolution(embedding, layers - mixed)
        self.project = nn.Linear(embedding, width)
        self.decoder = LSTMDecoder(embedding, width, settings.decoder_layers)
        self.attention = Attention("bilinear", width, width)
        self.output = nn.Linear(2 * width, embedding)
        self.generate = nn.Linear(2 * width, 1) if settings.copy_head else None
        # For keywords of several tokens: the pointer's scores for a later token and for the next
        # one, and the switch's when there is a next one.
        self.within = nn.Parameter(torch.tensor([-3.0, 7.0, -2.0]))
        self.titled = nn.Parameter(torch.tensor(1.5))  # its score for a word of the title

    def read_vertices(self, batch: Tensors, places: Tensor) -> Tensor:
        """g_j, [B, N, d]."""
        kinds, members = batch["kinds"], batch["members"]
        shares = places / places.sum(-1, keepdim=True).clamp(min=1).sqrt()
        vertices = shares @ self.source_words(batch["source"]) + self.kind(kinds)
        if self.vertex_encoder:
            texts = self.source_words(members.flatten(1)).view(*members.shape, -1)
            vertices = self.vertex_encoder(vertices, texts, real(members))
        for mixer in self.mixers:
            vertices = mixer(vertices, real(kinds))
        vertices = self.convolution(vertices, batch["edges"][:, :, : kinds.shape[1]])
        return self.project(self.dropout(vertices)).tanh()

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        source, names, kinds = batch["source"], batch["names"], batch["kinds"]
        numbers = torch.arange(1, kinds.shape[1] + 1, device=kinds.device)
        places = (names[:, None] == numbers[:, None]).float()  # [B, N, n]
        states = self.read_vertices(batch, places)
        if self.initial == "max":
            summary = states.masked_fill(~real(kinds)[..., None], -1).amax(1)
        else:
            chosen = kinds == Kind.TITLE.value if self.initial == "title" else real(kinds)
            summary = masked_mean(states, chosen)[:, 0]
        later = real(names) & (names == _shifted(names))
        memory = {"states": states, "padding": padding_bias(real(kinds)), "places": places}
        memory["offsets"] = padding_bias(real(names)) + (later.float() * self.within[0])[:, None]
        memory["offsets"] = (
            memory["offsets"] + (kinds == TITLED).float()[:, None] @ places * self.titled
        )
        memory["before"] = _shifted(source).masked_fill(~later, -1)[:, None]
        memory["barred"] = (memory["offsets"].amax(-1) < MASKED / 2).float() * _NEVER_COPY
        return memory, self.decoder.start(summary)

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        words = self.dropout(self.embed(tokens.flatten(1)) * self.input_scale)
        hidden, after = self.decoder(words.view(*tokens.shape, -1), state)
        scores = self.attention(hidden, memory["states"])  # [B, Q, N]
        context = (scores + memory["padding"]).softmax(-1) @ memory["states"]
        # Where each keyword is one token, this is alpha, renormalised over the keywords.
        follows = (tokens.flatten(1)[..., None] == memory["before"]).float()  # [B, Q, n]
        pointer = scores @ memory["places"] + memory["offsets"] + follows * self.within[1]
        joined, switch = torch.cat([hidden, context], -1), None
        if self.generate:
            switch = self.generate(joined)[..., 0] + follows.amax(-1) * self.within[2]
            switch = switch + memory["barred"]
        features = self.output(self.dropout(joined)).tanh()
        return Prediction(features, pointer.softmax(-1), switch), after


def _shifted(values: Tensor) -> Tensor:
    """[B, n]: each position's predecessor; 0 for the first."""
    return torch.cat([torch.zeros_like(values[:, :1]), values[:, :-1]], 1)
