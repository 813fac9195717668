"""Structure-aware table-to-text (Liu, Wang, Sha, Chang and Sui 2018), with a copy head."""

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.features.record import FIELD, FROM_END, FROM_START, MAX_POSITION, PARENT, TOLD
from keygist.features.vocabulary import Vocabulary
from keygist.layers.attention import padding_bias
from keygist.layers.decoders import LSTMDecoder, Tensors
from keygist.layers.fields import DualAttention, FieldGatingLSTM
from keygist.layers.heads import Prediction
from keygist.models.base import Generator, real


class Table2Text(Generator):
    inputs = ("source", "fields", "mentions")

    def __init__(self, settings: NetworkSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, width, named = settings.embedding, settings.hidden, settings.field_embedding
        described = named + 2 * settings.position_embedding  # z
        self.field = nn.Embedding(len(vocabulary.fields) + 2, named, padding_idx=0)
        self.from_start = nn.Embedding(MAX_POSITION + 1, settings.position_embedding)
        self.from_end = nn.Embedding(MAX_POSITION + 1, settings.position_embedding)
        self.mention = nn.Embedding(TOLD + 1, named) if settings.mentions else None
        # How much of z is joined to each word, in the concat baselines.
        self.joined = {"concat": named, "concat-positions": described}.get(settings.field_input, 0)
        gated = described if settings.field_input == "gate" else 0
        self.encoder = FieldGatingLSTM(embedding + self.joined, gated, width)
        self.decoder = LSTMDecoder(embedding, width, bridged=False)
        self.attention = DualAttention(width, described if settings.dual_attention else 0)
        self.output = nn.Linear(2 * width, embedding)
        self.generate = nn.Linear(2 * width + embedding, 1) if settings.copy_head else None
        self.reread = nn.Linear(described, embedding) if settings.copy_head else None

    def describe(self, batch: Tensors) -> Tensor:
        """z_i = [field; p+; p-], [B, n, z]. A field inside another adds that one's embedding."""
        columns = batch["fields"]
        field = self.field(columns[..., FIELD]) + self.field(columns[..., PARENT])
        if self.mention:
            field = field + self.mention(batch["mentions"])
        places = self.from_start(columns[..., FROM_START]), self.from_end(columns[..., FROM_END])
        return torch.cat([field, *places], -1)

    def encode(self, batch: Tensors) -> tuple[Tensors, Tensors]:
        source, fields = batch["source"], self.describe(batch)
        words = self.source_words(source)
        if self.joined:
            words = torch.cat([words, fields[..., : self.joined]], -1)
        states, hidden, cell = self.encoder(words, fields, real(source))
        memory = {"states": states, "keys": self.attention.keys(states, fields), "source": source}
        memory["padding"] = padding_bias(real(source))
        if self.reread:
            memory["places"] = self.reread(fields)
        return memory, {"hidden": hidden[:, None], "cell": cell[:, None]}

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, budget: Tensor
    ) -> tuple[Prediction, Tensors]:
        words = self.embed(tokens.flatten(1)) * self.input_scale  # [B, Q, e]
        if self.reread:  # a copied token may be unknown; its field and its place are not
            matches = (tokens.flatten(1)[..., None] == memory["source"][:, None]).float()
            words = words + matches / matches.sum(-1, keepdim=True).clamp(min=1) @ memory["places"]
        hidden, after = self.decoder(self.dropout(words).view(*tokens.shape, -1), state)
        attention = self.attention(hidden, memory["keys"], memory["padding"])
        joined = torch.cat([attention @ memory["states"], hidden], -1)
        switch = self.generate(torch.cat([joined, words], -1))[..., 0] if self.generate else None
        return Prediction(self.output(self.dropout(joined)).tanh(), attention, switch), after
