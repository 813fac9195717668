"""A loaded model that writes text: documents in, results out."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import msgspec

from keygist.config import STYLES, SearchSettings
from keygist.features.batch import SOURCE_MULTIPLE, Arrays, source_arrays
from keygist.features.source import describe_tokens
from keygist.result import Result
from keygist.runtime.folder import Blueprint
from keygist.runtime.model import Model
from keygist.search.batch import beam_search
from keygist.search.brief import Brief
from keygist.search.briefing import make_brief
from keygist.search.draft import Draft
from keygist.search.guidance import Request
from keygist.search.protocol import Engine
from keygist.search.rescue import Outcome, shortened, source_wording
from keygist.text.markup import hide_markup
from keygist.text.words import MARK

_BATCH_HYPOTHESES = 160
_RETRY_FACTOR = 3  # how much wider the second search is, for a document that the first failed


class _Job(NamedTuple):
    request: Request
    brief: Brief


class WritingModel(Model):
    def __init__(self, blueprint: Blueprint, engine: Engine) -> None:
        super().__init__(blueprint)
        self.engine = engine

    def generate(
        self,
        requests: Sequence[Request],
        beam: int | None = None,
        count: int = 1,
        raw: bool = False,
        threads: int | None = None,
    ) -> list[Result]:
        config, vocabulary, tokenizer = self.blueprint
        width = max(beam or config.search.beam, count + 1 if count > 1 else 1)
        settings = msgspec.structs.replace(config.search, beam=width)
        results: dict[int, Result] = {}
        # A batch holds one padded length, so that no row's arithmetic depends on another row.
        by_length: dict[int, list[tuple[int, _Job]]] = defaultdict(list)
        for index, request in enumerate(requests):
            text = hide_markup(request.document.text)
            brief = make_brief(text, request.guidance, config, vocabulary, tokenizer, raw)
            job, passage = _Job(request, brief), brief.writer.passage
            if any(word.start < passage.length and word.tag != MARK for word in passage.words):
                by_length[-(-len(passage.tokens) // SOURCE_MULTIPLE)].append((index, job))
            else:
                results[index] = _result(job, [Outcome(Draft())])
        size = max(1, _BATCH_HYPOTHESES // width)
        batches = [g[i : i + size] for g in by_length.values() for i in range(0, len(g), size)]

        def run(batch: list[tuple[int, _Job]]) -> None:
            found = self._search([job for _, job in batch], settings, count)
            for (index, job), outcomes in zip(batch, found, strict=True):
                results[index] = _result(job, outcomes)

        # A batch a thread beats splitting these small products: ONNX Runtime releases the GIL.
        workers = min(len(batches), threads or min(4, os.cpu_count() or 1))
        if workers > 1:
            with ThreadPoolExecutor(workers) as pool:
                list(pool.map(run, batches))
        else:
            list(map(run, batches))
        return [results[index] for index in range(len(requests))]

    def _search(
        self, jobs: list[_Job], settings: SearchSettings, count: int, retry: bool = True
    ) -> list[list[Outcome]]:
        decoding = self.engine.start(self._arrays(jobs))
        beams = beam_search(decoding, [job.brief for job in jobs], settings, count)
        found = []
        for job, beam in zip(jobs, beams, strict=True):
            outcomes = [Outcome(finished.draft) for finished in beam.finished()]
            if len(outcomes) < count and retry and job.brief.rules:
                wider = msgspec.structs.replace(settings, beam=settings.beam * _RETRY_FACTOR)
                outcomes = self._search([job], wider, count, retry=False)[0]
            found.append(
                outcomes or [shortened(beam.overruns, job.brief) or source_wording(job.brief)]
            )
        return found

    def _arrays(self, jobs: list[_Job]) -> Arrays:
        writers = [job.brief.writer for job in jobs]
        described = "traits" in self.engine.inputs
        traits = [describe_tokens(w.passage.text, w.passage.tokens) for w in writers if described]
        return source_arrays(
            [writer.source_ids for writer in writers],
            traits,
            [writer.passage.focus for writer in writers],
            [STYLES.index(job.request.guidance.style) for job in jobs],
            [self.blueprint.config.search.closeness] * len(jobs),
        )


def _result(job: _Job, outcomes: list[Outcome]) -> Result:
    request, brief = job
    texts, spans = zip(*(brief.writer.render(outcome.draft) for outcome in outcomes), strict=True)
    best, *others = (
        brief.required.respell(t, o.draft) for t, o in zip(texts, outcomes, strict=True)
    )
    unmet = request.guidance.unmet(outcomes[0].draft.text)
    _, cut, fallback = outcomes[0]
    condensed = request.condensed or brief.writer.passage.condensed
    return Result(request.id, best, others, spans[0], unmet, condensed, cut, fallback)
