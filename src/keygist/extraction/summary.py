"""An extractive summary of one document, or of several together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keygist.extraction.compression import compress, cut_to_fit
from keygist.extraction.excerpt import write_out
from keygist.extraction.pool import Pool, Source
from keygist.extraction.selection import best_sentence, published_selection, select
from keygist.result import Result, Span
from keygist.search.guidance import Guidance
from keygist.search.limits import Limit
from keygist.text.script import fold
from keygist.text.words import comparable, find_phrase


def summarise(
    id: Any,
    sources: Sequence[Source],
    guidance: Guidance,
    count: int = 1,
    shorten: bool = False,
    raw: bool = False,
) -> Result:
    """Each alternative does without the sentence that the one before it picked first."""
    if not sources:
        return Result(id, "", unmet=guidance.unmet(""))
    pool = Pool(sources, guidance)
    published = raw and not guidance.limit and sources[0].scorer.topics is None  # `global-local`
    limit, wishes = guidance.limit or pool.default_limit(), pool.wishes
    budget = pool.budget(limit)
    outputs: dict[str, tuple[list[Span], bool]] = {}
    for _ in range(count):
        picks = (
            published_selection(pool.salience, wishes)
            if published
            else select(pool.salience, budget, wishes)
        )
        cut = not picks
        picks = picks or best_sentence(pool.salience, wishes)
        text, spans = _written(pool, picks, limit, shorten, cut)
        outputs.setdefault(text, (spans, cut and bool(picks)))
        spare = next((p for p in picks if not any(group[p] for group in wishes.required)), None)
        if spare is None:
            break
        wishes = wishes._replace(allowed=wishes.allowed & (np.arange(len(pool.excerpts)) != spare))
    text, *others = outputs
    spans, cut = outputs[text]
    return Result(id, text, list(filter(None, others)), spans, guidance.unmet(text), cut=cut)


def _written(
    pool: Pool, picks: list[int], limit: Limit, shorten: bool, cut: bool
) -> tuple[str, list[Span]]:
    def fits(text: str) -> bool:
        return limit.unit == "sentences" or limit.size(fold(text), ()) <= limit.most

    guidance = pool.guidance
    keep = [comparable(p) for group in (*guidance.require, guidance.focus) for p in group]
    excerpts = {pick: pool.excerpts[pick] for pick in picks}
    if shorten:
        worth = dict(
            zip(pool.salience.stems(), pool.salience.arrays["word.chance"].tolist(), strict=True)
        )
        for pick, whole in excerpts.items():
            short = compress(whole, worth, keep)
            written = comparable(short.text())  # a deletion can bring two words together
            if all(find_phrase(written, comparable(phrase)) < 0 for phrase in guidance.avoid):
                excerpts[pick] = short
    if cut:
        excerpts = {
            p: e if fits(e.text()) else cut_to_fit(e, fits, keep) for p, e in excerpts.items()
        }
    while True:
        text, spans = write_out(
            excerpts[pick] for pick in sorted(excerpts) if excerpts[pick].stretches
        )
        if fits(text):
            return text, spans
        excerpts.popitem()  # words are counted differently once a text has some Chinese
