"""Draw headlines from a model for its own training rows, and judge each. A JSON line a row.

Usage: python recipes/preferences/sample.py MODEL TRAIN.jsonl FIRST_ROW LAST_ROW > samples.jsonl
"""

import json
import random
import sys
from collections.abc import Iterator
from itertools import batched, pairwise
from pathlib import Path

import msgspec
import numpy as np

import keygist
from keygist.features.clauses import find_clauses, is_verb
from keygist.metrics.report import pair_scores
from keygist.runtime.writing_model import WritingModel
from keygist.search.batch import beam_search
from keygist.search.beam import Finished
from keygist.search.brief import Brief
from keygist.search.doubt import fault_odds
from keygist.search.guidance import Guidance, Request
from keygist.text.document import Document
from keygist.text.words import iter_words

DRAWS, TEMPERATURE, TOP_K = 6, 0.7, 8
POOL, BATCH = 512, 24  # rows that are sorted by length together, and that are decoded together
JUMP, NEAR = 0.2, 3  # the cost of going back, or on by more source tokens than this
NO_VERB = 1.0  # or a bare name, which has no other fault, would win


def draw(model: WritingModel, briefs: list[Brief], noise: np.random.Generator) -> Iterator[list]:
    """Each brief's distinct samples, under the rules of a real search."""
    search = model.blueprint.config.search
    settings = msgspec.structs.replace(search, beam=1, temperature=TEMPERATURE, top_k=TOP_K)
    for some in batched(briefs, BATCH, strict=False):
        decoding, places = model.engine.start(model.arrays(some)), np.arange(len(some))
        decoding.reorder(places := places.repeat(DRAWS), np.zeros((len(places), 1), np.int64))
        beams = beam_search(
            decoding, [some[at] for at in places], settings, 1, [noise] * len(places)
        )
        for own in batched(beams, DRAWS, strict=True):
            yield list({each.draft.text: each for beam in own for each in beam.finished()}.values())


def judge(samples: list[Finished], brief: Brief, reference: str) -> Iterator[dict]:
    writer, clauses = brief.writer, find_clauses(brief.writer.passage)
    scores = pair_scores([each.draft.text for each in samples], [[reference]] * len(samples))
    for (*_, draft), rouge in zip(samples, scores[:, :2, 2].mean(1), strict=True):
        copied = [at for at in writer.align(list(draft.lineage())[::-1]) if at is not None]
        jumps = sum(not 0 < after - before <= NEAR for before, after in pairwise(copied))
        faults = fault_odds(draft, writer, clauses) + JUMP * jumps
        if writer.chinese and not any(map(is_verb, iter_words(draft.text))):
            faults += NO_VERB
        yield {"tokens": draft.tokens(), "rouge": rouge, "faults": faults}


def main(name: str, path: str, first: str, last: str) -> None:
    model, noise, parser = keygist.load(name), np.random.default_rng(0), None
    if model.blueprint.config.language == "en":  # for Chinese, a parser found no further faults
        from syntax import Parser, syntax_faults

        parser = Parser()
    with Path(path).open(encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["style"] == "news"]
    random.Random(0).shuffle(rows)
    for pool in batched(rows[int(first) : int(last)], POOL, strict=False):
        briefs = [model.brief(Request(0, Document(row["text"]), Guidance()), False) for row in pool]
        row_of = dict(zip(briefs, pool, strict=True))
        briefs = [brief for brief in briefs if brief.writer.passage.has_words]
        briefs.sort(key=lambda brief: len(brief.writer.source_ids))
        parses = parser and parser(brief.writer.passage for brief in briefs)
        for brief, samples in zip(briefs, draw(model, briefs, noise), strict=True):
            row, parse = row_of[brief], parses and next(parses)
            if len(samples) > 1:
                judged = list(judge(samples, brief, row["summary"]))
                for sample, found in zip(judged, samples, strict=True) if parse else ():
                    sample["faults"] += syntax_faults(found.draft, brief.writer, parse)
                print(json.dumps(row | {"samples": judged}, ensure_ascii=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
