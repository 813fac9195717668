"""How likely a saved model finds given texts."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from keygist.features.batch import pad
from keygist.features.translation import FLIP, target_keys
from keygist.features.vocabulary import END, PAD, START, UNKNOWN
from keygist.runtime.writing_model import WritingModel
from keygist.search.brief import Brief

_AT_A_TIME = 128


def log_likelihoods(model: WritingModel, brief: Brief, texts: Sequence[str]) -> NDArray[np.float64]:
    """[texts, 2]: each one's log-probability, and its tokens, with the end token.

    As in training, a text is cut to `max_output`, and a token that can be neither generated nor
    copied counts as the unknown one.
    """
    vocabulary, copyable = model.blueprint.vocabulary, set(brief.writer.source_ids)
    targets = [_target(model, brief, text) for text in texts]
    sums = []
    for first in range(0, len(targets), _AT_A_TIME):
        tokens = pad([[START, *target] for target in targets[first : first + _AT_A_TIME]])
        unwritable = tokens >= vocabulary.writable
        uncopied = unwritable & ~np.isin(tokens, list(copyable))
        decoding = model.engine.start(model.arrays([brief]))
        decoding.reorder(np.zeros(1, np.int64), np.zeros((1, len(tokens)), np.int64))
        total = np.zeros(len(tokens))
        for at in range(1, tokens.shape[1]):
            read, wanted = tokens[None, :, at - 1, None], tokens[:, at]
            ask = np.column_stack([wanted, np.full_like(wanted, UNKNOWN)])[None]
            step = decoding.step(read, read * 0, ask, top=1)
            unknown = (unwritable if step.copied is None else uncopied)[:, at]
            total += np.where(unknown, step.asked[0, :, 1], step.asked[0, :, 0]) * (wanted != PAD)
        sums.append(total)
    return np.column_stack([np.concatenate(sums), list(map(len, targets))])


def phrase_affinities(
    model: WritingModel, briefs: Sequence[Brief], texts: Sequence[str], phrases: Sequence[str]
) -> NDArray[np.float64]:
    """[briefs, phrases]: how near the model came to each phrase, in writing each brief's text.

    It is the mean, over the phrase's tokens, of their best log-probability at any step.
    """
    groups = list(map(model.blueprint.tokenizer.keys, phrases))
    ask = np.array([brief.writer.tokens.encode(chain(*groups)) for brief in briefs])
    for row, brief in zip(ask, briefs, strict=True):
        unwritable = row >= model.blueprint.vocabulary.writable
        row[unwritable & ~np.isin(row, brief.writer.source_ids)] = UNKNOWN
    tokens = pad([[START, *_target(model, *pair)[:-1]] for pair in zip(briefs, texts, strict=True)])
    decoding, best = model.engine.start(model.arrays(briefs)), np.full(ask.shape, -np.inf)
    for read in tokens.T[..., None, None]:
        asked = decoding.step(read, read * 0, ask[:, None], top=1).asked[:, 0]
        best = np.maximum(best, np.where(read[:, 0] != PAD, asked, -np.inf))
    parts = np.split(best, np.cumsum(list(map(len, groups)))[:-1], axis=1)
    return np.column_stack([part.mean(1) for part in parts])


def _target(model: WritingModel, brief: Brief, text: str) -> list[int]:
    config, vocabulary, tokenizer = model.blueprint
    keys = (
        target_keys(text, tokenizer, vocabulary) if FLIP in vocabulary.ids else tokenizer.keys(text)
    )
    return [*brief.writer.tokens.encode(keys[: config.text.max_output]), END]
