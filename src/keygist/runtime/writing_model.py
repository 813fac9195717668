"""A loaded model that writes text: documents in, results out."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import msgspec

from keygist.config import STYLES, SearchSettings
from keygist.extraction.plain_headline import plainer
from keygist.features.batch import Arrays, pad_structures, padded_lengths, source_arrays
from keygist.features.source import describe_tokens, ranked_tokens
from keygist.result import Result
from keygist.runtime.folder import Blueprint
from keygist.runtime.model import Model
from keygist.search.batch import beam_search
from keygist.search.beam import Beam
from keygist.search.brief import Brief
from keygist.search.briefing import make_brief
from keygist.search.draft import Draft
from keygist.search.guidance import Guidance, Request
from keygist.search.protocol import Decoding, Engine
from keygist.search.rescue import Outcome, shortened, source_wording, without_unknown
from keygist.search.sampling import sample, width_for
from keygist.text.document import Document

_BATCH_HYPOTHESES = 160
_RETRY_FACTOR = 3  # how much wider the second search is, for a document that the first failed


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
        temperature: float | None = None,
        seed: int = 0,
    ) -> list[Result]:
        briefs = [self.brief(request, raw) for request in requests]
        return self.write(requests, briefs, beam, count, threads, temperature, seed)

    def write(
        self,
        requests: Sequence[Request],
        briefs: Sequence[Brief],
        beam: int | None,
        count: int,
        threads: int | None,
        temperature: float | None = None,
        seed: int = 0,
    ) -> list[Result]:
        settings = self._settings(beam, count, temperature)
        results: dict[int, Result] = {}
        # A batch holds one padded shape, so that no row's arithmetic depends on another row.
        by_shape: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for index, brief in enumerate(briefs):
            if (passage := brief.writer.passage).has_words:
                width = width_for(brief, settings.beam) if settings.temperature else settings.beam
                shape = padded_lengths(len(passage.tokens), passage.structure)
                by_shape[width, *shape].append(index)
            else:
                results[index] = result_of(requests[index], brief, [Outcome(Draft())])
        size = max(1, _BATCH_HYPOTHESES // settings.beam // (count if settings.temperature else 1))
        batches = [g[i : i + size] for g in by_shape.values() for i in range(0, len(g), size)]

        def run(batch: list[int]) -> None:
            own = [briefs[index] for index in batch]
            if settings.temperature:
                found = self._sample(own, settings, count, seed)
            else:
                found = self._search(own, settings, count)
            for index, outcomes in zip(batch, found, strict=True):
                results[index] = result_of(requests[index], briefs[index], outcomes)

        # A batch a thread beats splitting these small products: ONNX Runtime releases the GIL.
        workers = min(len(batches), threads or min(4, os.cpu_count() or 1))
        if workers > 1:
            with ThreadPoolExecutor(workers) as pool:
                list(pool.map(run, batches))
        else:
            list(map(run, batches))
        return [results[index] for index in range(len(requests))]

    def brief(self, request: Request, raw: bool) -> Brief:
        return make_brief(request.document, request.guidance, *self.blueprint, raw)

    def raw_brief(self, text: str) -> Brief:
        return make_brief(Document(text), Guidance(), *self.blueprint, raw=True)

    def best_draft(self, brief: Brief, beam: int | None) -> Draft:
        return self._search([brief], self._settings(beam, 1), 1)[0][0].draft

    def search_raw(self, texts: Sequence[str], settings: SearchSettings, count: int) -> list[Beam]:
        """Each text's ended search, with no guidance or safeguard, for tuning the search itself."""
        briefs, size = list(map(self.raw_brief, texts)), max(1, _BATCH_HYPOTHESES // settings.beam)
        batches = (briefs[start : start + size] for start in range(0, len(briefs), size))
        searches = (beam_search(self._start(each), each, settings, count) for each in batches)
        return [beam for beams in searches for beam in beams]

    def arrays(self, briefs: Sequence[Brief]) -> Arrays:
        """What the engine starts from."""
        config, passages = self.blueprint.config, [brief.writer.passage for brief in briefs]
        described = "traits" in self.engine.inputs
        keywords = config.text.textrank_words if "ranked" in self.engine.inputs else 0
        return pad_structures([passage.structure for passage in passages]) | source_arrays(
            [brief.writer.source_ids for brief in briefs],
            [describe_tokens(p.text, p.tokens, p.sentence_starts) for p in passages if described],
            [passage.focus for passage in passages],
            [STYLES.index(brief.style) for brief in briefs],
            [config.search.closeness] * len(briefs),
            [ranked_tokens(passage.tokens, keywords) for passage in passages if keywords],
        )

    def _settings(
        self, beam: int | None, count: int, temperature: float | None = None
    ) -> SearchSettings:
        search = self.blueprint.config.search
        temperature = search.temperature if temperature is None else temperature
        width = max(beam or search.beam, count + 1 if count > 1 and not temperature else 1)
        return msgspec.structs.replace(search, beam=width, temperature=temperature)

    def _start(self, briefs: list[Brief]) -> Decoding:
        return self.engine.start(self.arrays(briefs))

    def _sample(
        self, briefs: list[Brief], settings: SearchSettings, count: int, seed: int
    ) -> list[list[Outcome]]:
        settings = msgspec.structs.replace(settings, beam=width_for(briefs[0], settings.beam))
        return [
            [Outcome(found.draft) for beam in beams for found in beam.finished()]
            or [_rescued(beams[0])]
            for beams in sample(self._start, briefs, settings, count, seed)
        ]

    def _search(
        self, briefs: list[Brief], settings: SearchSettings, count: int, retry: bool = True
    ) -> list[list[Outcome]]:
        found, decoding = [], self._start(briefs)
        saliences = decoding.source_weights().get("keywords") if settings.plain_from < 1 else None
        for row, beam in enumerate(beam_search(decoding, briefs, settings, count)):
            brief = beam.brief
            drafts = [finished.draft for finished in beam.finished()]
            if settings.replace_unknown and not brief.rules:
                drafts = without_unknown(drafts, brief)
            if drafts and brief.rules and saliences is not None:
                plain = plainer(beam.finished()[0], brief, saliences[row], settings.plain_from)
                if plain:
                    drafts = [plain, *(each for each in drafts if each.text != plain.text)][:count]
            outcomes = list(map(Outcome, drafts))
            if len(outcomes) < count and retry and brief.rules:
                wider = msgspec.structs.replace(settings, beam=settings.beam * _RETRY_FACTOR)
                outcomes = self._search([brief], wider, count, retry=False)[0]
            found.append(outcomes or [_rescued(beam)])
        return found


def _rescued(beam: Beam) -> Outcome:
    return shortened(beam.overruns, beam.brief) or source_wording(beam.brief)


def result_of(request: Request, brief: Brief, outcomes: list[Outcome]) -> Result:
    texts, spans = zip(*(brief.writer.render(outcome.draft) for outcome in outcomes), strict=True)
    best, *others = (
        brief.required.respell(t, o.draft) for t, o in zip(texts, outcomes, strict=True)
    )
    unmet = request.guidance.unmet(outcomes[0].draft.text)
    _, cut, fallback = outcomes[0]
    condensed = request.condensed or brief.writer.passage.condensed
    return Result(request.id, best, others, spans[0], unmet, condensed, cut, fallback)
