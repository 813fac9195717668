"""Replays an output through its model, to read off the weights behind each token."""

from typing import Any

import numpy as np

from keygist.explanation import Explanation, SourceToken
from keygist.features.controls import budget_ids
from keygist.features.vocabulary import START
from keygist.runtime.writing_model import WritingModel
from keygist.search.brief import Brief
from keygist.search.draft import Draft
from keygist.text.tokens import CONTINUES

_DIGITS = 4


def replay(model: WritingModel, brief: Brief, draft: Draft, id: Any) -> Explanation:
    decoding, passage = model.engine.start(model.arrays([brief])), brief.writer.passage
    drafts = list(draft.lineage())[::-1]
    steps = []
    for before, after in zip([Draft(token=START), *drafts], drafts, strict=False):
        budget = budget_ids(np.full((1, 1, 1), brief.chars_left(before), np.float64))
        read, asked = (np.full((1, 1, 1), each.token) for each in (before, after))
        steps.append(decoding.step(read, budget, asked, top=1))
    output = brief.required.respell(brief.writer.render(draft)[0], draft)

    def row(weights: Any) -> list[float]:
        """Without the source's padding."""
        return [
            round(weight, _DIGITS) for weight in weights.ravel()[: len(passage.tokens)].tolist()
        ]

    marks = {name: row(weights) for name, weights in decoding.source_weights().items()}
    return Explanation(
        id,
        output,
        [
            output[len(d.text) - len(d.keys[-1].removeprefix(CONTINUES)) : len(d.text)]
            for d in drafts
        ],
        [SourceToken(passage.text[t.start : t.end], t.start, t.end) for t in passage.tokens],
        [round(float(np.exp(step.asked.item())), _DIGITS) for step in steps],
        [row(step.alignment) for step in steps],
        [row(step.copied) for step in steps if step.copied is not None] or None,
        marks.get("gate"),
        marks.get("keywords"),
    )
