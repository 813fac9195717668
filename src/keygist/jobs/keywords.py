"""Ranked phrases for each document."""

from collections.abc import Iterable, Iterator
from typing import Any, overload

from keygist.extraction.keyphrases import find_keywords
from keygist.io.rows import Row
from keygist.jobs.batching import SCORER_CHUNK, Document, call, in_chunks, model_picker
from keygist.jobs.options import Options, make_options
from keygist.result import Result
from keygist.runtime.scoring_model import ScoringModel
from keygist.search.guidance import Request, checked_phrases
from keygist.text.terms import Terms


@overload
def keywords(documents: Document, **options: Any) -> Result: ...
@overload
def keywords(documents: Iterable[Document], **options: Any) -> list[Result]: ...
def keywords(documents: Document | Iterable[Document], **options: Any) -> Result | list[Result]:
    """Find the keywords of a string or a row, or of each item of any other iterable.

    The options are `model`, `top`, `method`, `terms`, `stop`, `focus`, `require`, `avoid`, and
    `words` or `chars` for the longest phrase.
    """
    return call(results, documents, make_options("keywords", options))


def results(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    terms, stop = (Terms(checked_phrases(getattr(options, n), n)) for n in ("terms", "stop"))

    def work(model: ScoringModel | None, requests: list[Request]) -> list[Result]:
        return find_keywords(requests, model, options.top, terms, stop)

    pick = model_picker("keywords", options) if options.method == "ranker" else lambda _: None
    return in_chunks(rows, options, pick, work, SCORER_CHUNK)
