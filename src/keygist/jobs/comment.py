"""A reader's comment on each article."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, overload

from msgspec.structs import replace

from keygist.io.fields import source_article
from keygist.io.rows import Row
from keygist.jobs.batching import WRITER_CHUNK, Document, call, in_chunks, own_writer
from keygist.jobs.options import Options, make_options
from keygist.result import Result, Span
from keygist.search.guidance import Guidance, Request
from keygist.text import document


@overload
def comment(documents: Document, **options: Any) -> Result: ...
@overload
def comment(documents: Iterable[Document], **options: Any) -> list[Result]: ...
def comment(documents: Document | Iterable[Document], **options: Any) -> Result | list[Result]:
    """Write a comment on a string or a row, or on each item of any other iterable.

    `model` is a `graph2seq` model. The other options are `headline`'s, less `style`, and the
    `seed` and `temperature` of the sampling.
    """
    return call(results, documents, make_options("comment", options))


def results(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    model = own_writer("comment", options)
    manner = options.beam, options.count, options.raw, options.threads

    def work(_: object, requests: list[Request]) -> Iterator[Result]:
        written = model.generate(requests, *manner, options.temperature, options.seed)
        for result, request in zip(written, requests, strict=True):
            body = request.document.sections[1].start  # offsets are the text's, not the title's
            spans = [
                Span(span.start, span.end, span.source_start - body, span.source_end - body)
                for span in result.spans
                if span.source_start >= body
            ]
            yield replace(result, spans=spans, generated=True)

    return in_chunks(rows, options, lambda _: None, work, WRITER_CHUNK, read_article)


def read_article(
    fields: Mapping[str, Any], guidance: Guidance
) -> tuple[document.Document, Guidance]:
    return source_article(fields), guidance.plus(fields)
