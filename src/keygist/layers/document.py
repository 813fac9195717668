"""HM-GDC's way up from words to a sentence vector, and down from the document to each word.

Axes: R runs of sentences, N sentences of a run, n words of a sentence.
"""

from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.layers.attention import padding_bias
from keygist.layers.encoders import SequenceDropout
from keygist.layers.transformer import MultiHeadAttention


class DocumentContext(nn.Module):
    def __init__(self, settings: NetworkSettings, width: int) -> None:
        super().__init__()
        self.pool, self.norm = MultiHeadAttention(width, settings.heads), nn.LayerNorm(width)
        self.down = MultiHeadAttention(width, settings.heads).silenced()
        self.dropout, self.literal = SequenceDropout(settings.dropout), settings.descent == "words"

    def sentence_vectors(self, states: Tensor, mask: Tensor) -> Tensor:
        """states [RN, n, d], mask [R, N, n] -> u, [R, N, d]."""
        words = mask.flatten(0, 1)
        sums = (self.pool(states, states, words) * words[..., None]).sum(1)
        return self.norm(sums).view(mask.shape[0], mask.shape[1], -1)

    def forward(self, states: Tensor, mask: Tensor, document: Tensor) -> Tensor:
        """With H_S as `document` [R, N, d]: h^ctx, [RN, n, d]."""
        down = self.down
        if self.literal:
            keys, values = down.project(document.flatten(0, 1)[:, None])
            scores = (down.split(down.query(states)) @ keys)[..., 0] * down.size**-0.5
            weights = (scores + padding_bias(mask.flatten(0, 1))).softmax(-1)  # [RN, heads, n]
            context = down.join(weights[..., None] * values)
        else:
            words = states.reshape(mask.shape[0], -1, states.shape[-1])
            context = down(words, document, mask[..., 0]).view_as(states)
        return states + self.dropout(context)
