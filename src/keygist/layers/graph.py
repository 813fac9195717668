"""The encoders of a topic graph. N is its vertices, and L the tokens of a vertex's text."""

import torch
from torch import Tensor, nn

from keygist.config import NetworkSettings
from keygist.layers.transformer import TransformerLayer, sinusoids

_POSITIONS = 513  # a keyword, and the longest `vertex_window`


class VertexEncoder(nn.Module):
    """Self-attention over a keyword and its text. The vertex's vector is the keyword's output."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        width, learned = settings.embedding, settings.positions == "learned"
        fixed = sinusoids(torch.arange(_POSITIONS), width)
        first = 0.1 * torch.randn(_POSITIONS, width) if learned else fixed
        self.positions = nn.Parameter(first, requires_grad=learned)
        self.layers = nn.ModuleList(
            TransformerLayer(width, settings.heads, settings.dropout)
            for _ in range(settings.vertex_layers)
        )

    def forward(self, keywords: Tensor, texts: Tensor, mask: Tensor) -> Tensor:
        """keywords [B, N, e], texts [B, N, L, e], mask [B, N, L] -> [B, N, e]."""
        states = torch.cat([keywords[:, :, None], texts], 2).flatten(0, 1)
        states = states + self.positions[: states.shape[1]]
        mask = torch.cat([torch.ones_like(mask[..., :1]), mask], 2).flatten(0, 1)
        *lower, top = self.layers
        for layer in lower:
            states = layer(states, mask)
        assert isinstance(top, TransformerLayer)
        return top.first(states, mask).view_as(keywords)


class GraphConvolution(nn.Module):
    """r = tanh(A^ H W) + H, for each layer."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(layers))

    def forward(self, vertices: Tensor, edges: Tensor) -> Tensor:
        """vertices [B, N, e], edges [B, N, N] -> [B, N, e]."""
        adjacency = normalised_adjacency(edges)
        for layer in self.layers:
            vertices = vertices + layer(adjacency @ vertices).tanh()
        return vertices


def normalised_adjacency(edges: Tensor) -> Tensor:
    """D^-1/2 (A + I) D^-1/2. A padded vertex has its loop too, so no degree is 0."""
    numbers = torch.arange(edges.shape[1], device=edges.device)
    looped = edges + (numbers[:, None] == numbers).float()
    scale = looped.sum(-1, keepdim=True).rsqrt()
    return scale * looped * scale.transpose(1, 2)
