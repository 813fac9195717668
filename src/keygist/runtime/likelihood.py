"""How likely a saved model finds given texts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keygist.features.batch import pad
from keygist.features.vocabulary import END, PAD, START, UNKNOWN
from keygist.runtime.writing_model import WritingModel
from keygist.search.brief import Brief

_AT_A_TIME = 128


def log_likelihoods(model: WritingModel, brief: Brief, texts: Sequence[str]) -> NDArray[np.float64]:
    """[texts, 2]: each one's log-probability, and its tokens, with the end token.

    As in training, a text is cut to `max_output`, and a token that can be neither generated nor
    copied counts as the unknown one.
    """
    config, vocabulary, tokenizer = model.blueprint
    copyable = set(brief.writer.source_ids)
    targets = [
        [*brief.writer.tokens.encode(tokenizer.keys(text)[: config.text.max_output]), END]
        for text in texts
    ]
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
