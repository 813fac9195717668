"""One line for each document."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, overload

from keygist.io.rows import Row
from keygist.jobs.batching import WRITER_CHUNK, Document, call, in_chunks, model_picker
from keygist.jobs.options import Options, make_options
from keygist.result import Result
from keygist.runtime.loading import load_for
from keygist.runtime.writing_model import WritingModel
from keygist.search.guidance import Request

if TYPE_CHECKING:
    from keygist.pretrained.model import PretrainedModel


@overload
def headline(documents: Document, **options: Any) -> Result: ...
@overload
def headline(documents: Iterable[Document], **options: Any) -> list[Result]: ...
def headline(documents: Document | Iterable[Document], **options: Any) -> Result | list[Result]:
    """Write a headline for a string or a row, or one for each item of any other iterable.

    The options are `model`, `focus`, `require`, `avoid`, one of `sentences`, `words` and `chars`,
    `style`, `beam`, `count`, `raw`, `threads` and `device`. A bad single document raises
    `KeygistError`; in a batch, its result has an `error` and the others go on.
    """
    return call(results, documents, make_options("headline", options))


def results(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    if options.model and not isinstance(load_for("headline", options.model), WritingModel):
        return pretrained_results(rows, options, one_line=True)

    def work(model: WritingModel, requests: list[Request]) -> list[Result]:
        requests = [as_read(request, model) for request in requests]
        return model.generate(requests, options.beam, options.count, options.raw, options.threads)

    return in_chunks(rows, options, model_picker("headline", options), work, WRITER_CHUNK)


def pretrained_results(rows: Iterable[Row], options: Options, one_line: bool) -> Iterator[Result]:
    """A row at a time: each takes long enough to be worth printing at once."""

    def work(model: PretrainedModel, requests: list[Request]) -> Iterator[Result]:
        for request in requests:
            yield model.write(
                request, options.beam, options.count, options.raw, options.threads, one_line
            )

    return in_chunks(rows, options, model_picker("headline", options), work, (1, 0))


def as_read(request: Request, model: WritingModel) -> Request:
    """With a long document condensed, for a model that was trained so."""
    if not (settings := model.blueprint.config.text).condense:
        return request
    from keygist.runtime.condensing import condense

    document = condense(request.document, request.guidance, settings)
    return request._replace(document=document, condensed=document is not request.document)
