"""Gates that rescale encoder states before decoding. Each gives factors from 0 to 1: [B, n, d]."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from keygist.config import NetworkSettings
from keygist.layers.attention import padding_bias, selu_network
from keygist.layers.encoders import Convolution


class SelectiveGate(nn.Module):
    """sigmoid(W h_i + U a). With `a` the keyword vector, this is the key gate."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_state = nn.Linear(width, width, bias=False)
        self.from_guide = nn.Linear(width, width)

    def forward(self, states: Tensor, guide: Tensor) -> Tensor:
        """states [B, n, d], guide [B, d]."""
        return torch.sigmoid(self.from_state(states) + self.from_guide(guide)[:, None])


class ConvolutionalGate(nn.Module):
    """The CGU of Lin et al. 2018: convolutions, then self-attention. Either may be left out.

    Without its layer norms the gate saturates early in training, and is then the same everywhere.
    """

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        width, code = settings.hidden, settings.convolution == "code"
        self.convolution = _Inception(width, code) if settings.convolution != "none" else None
        self.attention = None
        if settings.self_attention != "none":
            self.attention = _SelfAttention(width, settings.self_attention == "code")
        self.residual = settings.residual
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states [B, n, d], mask [B, n]."""
        local = self.convolution(states, mask) if self.convolution else states  # U
        if not self.attention:
            return self.norm(local).sigmoid()
        attended = self.attention(local, mask)  # G
        return self.norm(attended + local if self.residual else attended).sigmoid()


class _Inception(nn.Module):
    """Views of 1, 3 and 5 tokens. In the authors' code the wider two begin with a view of 1."""

    def __init__(self, width: int, code: bool) -> None:
        super().__init__()
        first = [0] if code else []
        self.branches = nn.ModuleList(
            nn.ModuleList(Convolution(width, width, reach) for reach in reaches)
            for reaches in ([0], [*first, 1], [*first, 1, 1])
        )
        self.join = nn.Linear(3 * width, width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        views, size = [], [self.join.out_features]
        for branch in self.branches:
            view = states
            for convolution in branch.children():
                view = layer_norm(convolution(view, mask), size).relu()
            views.append(view)
        return layer_norm(self.join(torch.cat(views, -1)), size)


class _SelfAttention(nn.Module):
    """The paper's softmax(U (U W)' / sqrt d) U; or the code's, between two small networks."""

    def __init__(self, width: int, code: bool) -> None:
        super().__init__()
        self.scale = width**-0.5
        self.before = selu_network(width, width) if code else nn.Identity()
        self.key = nn.Identity() if code else nn.Linear(width, width, bias=False)
        self.after = selu_network(2 * width, width) if code else None

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = self.before(states)
        scores = states @ self.key(states).transpose(1, 2) * self.scale + padding_bias(mask)
        attended = scores.softmax(-1) @ states
        return self.after(torch.cat([states, attended], -1)) if self.after else attended
