"""Sentences for each record."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, overload

from msgspec.structs import replace

from keygist.errors import KeygistError
from keygist.features.record import arranged, essential_values
from keygist.features.vocabulary import OTHER_FIELD
from keygist.io.records import source_record, with_table
from keygist.io.rows import Row
from keygist.jobs.batching import WRITER_CHUNK, call, in_chunks, own_writer
from keygist.jobs.options import Options, make_options
from keygist.result import Result, Span
from keygist.runtime.writing_model import WritingModel
from keygist.search.guidance import Guidance, Request, checked_phrases
from keygist.text.document import Document
from keygist.text.field_names import field_path

Record = Mapping[str, Any]


@overload
def describe(records: Record, **options: Any) -> Result: ...
@overload
def describe(records: Iterable[Record], **options: Any) -> list[Result]: ...
def describe(records: Record | Iterable[Record], **options: Any) -> Result | list[Result]:
    """Describe a mapping of named values, or a row with one as its `table`; or many of them.

    `model` is a `table2text` model. The other options are `headline`'s, less `style`, and
    `require_field`: the fields whose values must appear.
    """
    return call(results, records, make_options("describe", options))


def results(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    model = own_writer("describe", options)
    needed = checked_phrases(options.require_field, "require_field")

    def write(requests: list[Request]) -> list[Result]:
        return model.generate(requests, options.beam, options.count, options.raw, options.threads)

    def work(_: object, requests: list[Request]) -> Iterator[Result]:
        written = write(requests)
        # Requirements slow the search, so they are added only where a first try needed them.
        firmer = {
            index: request
            for index, pair in enumerate(zip(requests, written, strict=True))
            if not options.raw and (request := _insisting(*pair, model))
        }
        for index, result in zip(firmer, write(list(firmer.values())), strict=True):
            if not result.fallback or written[index].fallback:
                unmet = requests[index].guidance.unmet(str(result))
                written[index] = replace(result, unmet=unmet)
        for result, request in zip(written, requests, strict=True):
            record = request.document
            absent = [name for name in needed if not _values(record, name)]
            spans = [_in_field(span, record) for span in result.spans]
            yield replace(result, spans=spans, unmet=result.unmet + absent)

    read = partial(read_record, model=model, needed=needed)
    return in_chunks(map(with_table, rows), options, lambda _: None, work, WRITER_CHUNK, read)


def read_record(
    fields: Record, guidance: Guidance, model: WritingModel, needed: Iterable[str] = ()
) -> tuple[Document, Guidance]:
    config, vocabulary, _ = model.blueprint
    record, known = arranged(source_record(fields), config.text), vocabulary.fields
    names = [section.heading for section in record.sections]
    if names and OTHER_FIELD not in known and not any(field_path(n)[-1] in known for n in names):
        raise KeygistError(
            f"the model knows none of the record's fields ({', '.join(names[:10])}); "
            f"it was trained on {', '.join(list(known)[:20])}"
        )
    values = [value for name in needed for value in _values(record, name)]
    return record, guidance.plus(fields).plus({"require": values})


def _insisting(request: Request, result: Result, model: WritingModel) -> Request | None:
    """With the record's essential values required, if an output lacks one that it could have."""
    guidance = request.guidance
    values = essential_values(request.document, model.blueprint.vocabulary)
    # Crammed into a limit, the others would be stuck on in ways that are false.
    for value in values[:1] if guidance.limit else values:
        with suppress(KeygistError):  # it is avoided, or too long
            guidance = guidance.plus({"require": value})
    lacking = (set(guidance.unmet(text)) for text in (str(result), *result.alternatives))
    return request._replace(guidance=guidance) if set().union(*lacking) - {*result.unmet} else None


def _values(record: Document, name: str) -> list[str]:
    path = field_path(name)
    return [record.text[a:b] for heading, a, b in record.parts() if field_path(heading) == path]


def _in_field(span: Span, record: Document) -> Span:
    at = bisect_right(record.sections, span.source_start, key=lambda section: section.start)
    start, name = record.sections[at - 1]
    return Span(
        span.start, span.end, span.source_start - start, span.source_end - start, None, name
    )
