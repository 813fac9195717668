"""Training the prediction guide (Li et al. 2018), with its generator frozen."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from keygist.features.batch import pad
from keygist.features.vocabulary import END, START
from keygist.layers.guide import PredictionGuide, pair_loss
from keygist.models.kign import KeywordPointer
from keygist.runtime.writing_model import WritingModel
from keygist.search.batch import beam_search
from keygist.search.protocol import Bias, Decoding, Ints, Step

FINISHES = 8  # M
_SOURCES, _BATCH, _EPOCHS = 16, 32, 30
_SAMPLED = 50  # the likeliest tokens, which a prefix is drawn from


class Pairs(NamedTuple):
    states: Tensor  # [P, 2, d]: two prefixes' mean decoder states, the better one's first
    gists: Tensor  # [P, 1, 2d]


class Wandering:
    """A decoding that offers one sampled token a step until each document's stop, then all."""

    def __init__(self, inner: Decoding, stops: Ints, random: np.random.Generator) -> None:
        self._inner, self._left, self._random = inner, stops, random

    def step(
        self, tokens: Ints, budget: Ints, ask: Ints, top: int, bias: Bias | None = None
    ) -> Step:
        sampling = np.flatnonzero(self._left > 0)
        step = self._inner.step(tokens, budget, ask, _SAMPLED if sampling.size else top, bias)
        noisy = step.log_probs[sampling, 0] + self._random.gumbel(size=step.ids[sampling, 0].shape)
        drawn = np.where(step.ids[sampling, 0] == END, -np.inf, noisy).argmax(-1)
        step.ids[sampling, 0, 0] = step.ids[sampling, 0, drawn]
        step.log_probs[sampling, 0, 0] = step.log_probs[sampling, 0, drawn]
        step.log_probs[sampling, 0, 1:] = -np.inf
        self._left = self._left - 1
        return step._replace(ids=step.ids[..., :top], log_probs=step.log_probs[..., :top])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def reorder(self, documents: Ints, parents: Ints) -> None:
        self._left = self._left[documents]
        self._inner.reorder(documents, parents)


def sample_pairs(
    network: KeywordPointer,
    model: WritingModel,
    texts: Sequence[str],
    references: Sequence[Sequence[str]],
) -> Pairs:
    config, _, tokenizer = model.blueprint
    random = np.random.default_rng(config.training.seed)
    lengths = np.array([len(tokenizer.keys(group[0])) for group in references])
    longest = lengths.clip(max=config.text.max_output).repeat(2)
    stops = random.integers(1, np.maximum(longest, 2)).reshape(-1, 2)
    parts = [
        _pairs(network, model, texts[i : i + _SOURCES], stops[i : i + _SOURCES].ravel(), random)
        for i in range(0, len(texts), _SOURCES)
    ]
    return Pairs(*map(torch.cat, zip(*parts, strict=True)))


@torch.no_grad()
def _pairs(
    network: KeywordPointer,
    model: WritingModel,
    texts: Sequence[str],
    stops: Ints,
    random: np.random.Generator,
) -> Pairs:
    briefs = [brief for brief in map(model.raw_brief, texts) for _ in range(2)]
    arrays = model.arrays(briefs)
    settings = replace(model.blueprint.config.search, beam=FINISHES, guide_weight=0)
    decoding = Wandering(model.engine.start(arrays), stops, random)
    finished = [beam.finished() for beam in beam_search(decoding, briefs, settings, FINISHES)]
    outputs = [[START, *item.draft.tokens()] for found in finished for item in found]
    counts = torch.tensor(list(map(len, finished)))
    owners = torch.arange(len(briefs)).repeat_interleave(counts)
    memory, state = network.encode({name: torch.from_numpy(a) for name, a in arrays.items()})
    if not outputs:
        return Pairs(memory["k"][:0].expand(-1, 2, -1), memory["gist"][:0])

    words = network.embed(torch.from_numpy(pad(outputs))) * network.input_scale
    hidden, _ = network.decoder(words[:, None], {name: s[owners] for name, s in state.items()})
    means = hidden.cumsum(1) / torch.arange(1, hidden.shape[1] + 1)[:, None]  # [outputs, T, d]
    whole = means[torch.arange(len(outputs)), [len(output) - 1 for output in outputs]]
    cosines = torch.cosine_similarity(whole, memory["k"][owners, 0])
    average = (torch.bincount(owners, cosines, len(briefs)) / counts).view(-1, 2)  # AvgCos
    usable = (average[:, 0] - average[:, 1]).abs() > 1e-6  # also false where nothing finished
    better_first = average.argsort(1, descending=True) + torch.arange(0, len(briefs), 2)[:, None]
    prefixes = better_first[usable]  # [P, 2]
    states = means[(counts.cumsum(0) - counts)[prefixes], torch.from_numpy(stops)[prefixes]]
    return Pairs(states, memory["gist"][prefixes[:, 0]])


def fit_guide(guide: PredictionGuide, pairs: Pairs) -> float:
    """Keeps the epoch that does best on a tenth of the pairs; returns its share of them right."""
    held = len(pairs.states) // 10 + 1
    optimizer = torch.optim.Adadelta(guide.parameters())
    best = (torch.inf, 0.5, deepcopy(guide.state_dict()))
    for _ in range(_EPOCHS if len(pairs.states) > held else 0):
        for rows in (held + torch.randperm(len(pairs.states) - held)).split(_BATCH):
            optimizer.zero_grad()
            pair_loss(guide(pairs.states[rows], pairs.gists[rows])).mean().backward()
            optimizer.step()
        losses = pair_loss(guide(pairs.states[:held], pairs.gists[:held])).detach()
        if losses.mean() < best[0]:
            best = (
                losses.mean().item(),
                (losses < 1).float().mean().item(),
                deepcopy(guide.state_dict()),
            )
    guide.load_state_dict(best[2])
    return best[1]
