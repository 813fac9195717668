"""A few sentences for each document, or for several together."""

from collections.abc import Iterable, Iterator
from typing import Any, overload

from keygist.errors import KeygistError
from keygist.extraction.pool import score_sources
from keygist.extraction.summary import summarise
from keygist.io.fields import located, source_document
from keygist.io.files import check_size
from keygist.io.rows import Row
from keygist.jobs.batching import SCORER_CHUNK, Document, call, in_chunks, model_picker
from keygist.jobs.options import Options, make_options
from keygist.result import Result
from keygist.runtime.loading import load_for
from keygist.runtime.scoring_model import ScoringModel
from keygist.search.guidance import Request


@overload
def summarize(documents: Document, **options: Any) -> Result: ...
@overload
def summarize(documents: Iterable[Document], **options: Any) -> Any: ...
def summarize(documents: Document | Iterable[Document], **options: Any) -> Result | list[Result]:
    """Summarise a string or a row, or each item of any other iterable.

    The options are `headline`'s, with `compress`, and `together` for one result from all the items.
    """
    return call(results, documents, make_options("summarize", options))


def results(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    chosen = load_for("summarize", options.model) if options.model else None
    if chosen and not isinstance(chosen, ScoringModel):
        if options.compress or options.together:
            raise KeygistError("`compress` and `together` need an extractive model")
        from keygist.jobs import headline  # the search is slow to import

        if chosen.jobs[0] == "summarize":
            return headline.pretrained_results(rows, options, one_line=False)
        return headline.results(rows, options)
    if options.together:
        return iter([_together(rows, options)])

    def work(model: ScoringModel, requests: list[Request]) -> Iterator[Result]:
        for request, source in zip(
            requests, score_sources(requests, model, options.raw), strict=True
        ):
            yield summarise(
                request.id, [source] if source else [], request.guidance, *_manner(options)
            )

    return in_chunks(rows, options, model_picker("summarize", options), work, SCORER_CHUNK)


def _together(rows: Iterable[Row], options: Options) -> Result:
    """One bad row fails the whole, since a summary without it would pass for a summary of all."""
    pick: Any = model_picker("summarize", options)
    guidance, ids, sources, size = options.guidance(), [], [], 0
    for row in rows:
        document, guidance = located(row, source_document), located(row, guidance.plus)
        check_size(size := size + len(document.text), "the documents together")
        request = Request(row.id, document, guidance)
        ids.append(row.id)
        for source in filter(None, score_sources([request], pick(request), options.raw)):
            excerpts = [excerpt._replace(origin=row.id) for excerpt in source.excerpts]
            sources.append(source._replace(excerpts=excerpts))
    return summarise(ids, sources, guidance, *_manner(options))


def _manner(options: Options) -> tuple[int, bool, bool]:
    return options.count, options.compress, options.raw
