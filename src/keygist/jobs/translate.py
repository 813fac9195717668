"""A translation for each sentence of a document."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, cast, overload

import numpy as np

from keygist.errors import KeygistError
from keygist.features.translation import cut_pieces, cut_runs
from keygist.io.parallel import read_glossary, sentence_spans, source_sentences
from keygist.io.rows import Row
from keygist.jobs.batching import Document, call, in_chunks, own_writer
from keygist.jobs.options import Options, make_options
from keygist.result import Result, Span
from keygist.runtime.likelihood import phrase_affinities
from keygist.runtime.translating_model import TranslatingModel
from keygist.search.glossary import Glossary
from keygist.search.guidance import Guidance, Request
from keygist.text import document
from keygist.text.script import fold

_CHUNK, _AT_A_TIME = (512, 50_000), 1024  # rows and characters; sentences whose states are held


@overload
def translate(documents: Document, **options: Any) -> Result: ...
@overload
def translate(documents: Iterable[Document], **options: Any) -> list[Result]: ...
def translate(documents: Document | Iterable[Document], **options: Any) -> Result | list[Result]:
    """Translate a string, or a row with `sentences` or `text`; or each item of another iterable.

    `model` is an `hm-gdc` model. `glossary` maps terms to their translations, or names a file.
    `require` holds for the document; `avoid`, `words` and `chars` for each sentence.
    """
    return call(results, documents, make_options("translate", options))


@dataclass
class _Piece:
    """A sentence, or as much of one as the model reads at once."""

    sentence: int
    offset: int  # of its text, as spans count
    request: Request
    dropped: list[str]  # the glossary's terms that the other guidance rules out
    result: Result


def results(rows: Iterable[Row], options: Options) -> Iterator[Result]:
    model = cast(TranslatingModel, own_writer("translate", options))
    glossary = Glossary(read_glossary(options.glossary)) if options.glossary else None
    size = model.blueprint.config.text.run

    def work(_: object, requests: list[Request]) -> Iterator[Result]:
        documents = [_pieces(request, model, glossary) for request in requests]
        worded = [[p for p in pieces if p.request.document.text] for pieces in documents]
        runs = [[own[r.start : r.stop] for r in cut_runs(len(own), size)] for own in worded]
        _translate(list(chain(*runs)), model, options)
        for request, pieces, own in zip(requests, documents, runs, strict=True):
            _place_required(request.guidance, own, model, options)
            yield _assembled(request, pieces, model, options.count)

    return in_chunks(rows, options, lambda _: None, work, _CHUNK, _read)


def _read(fields: Mapping[str, Any], guidance: Guidance) -> tuple[document.Document, Guidance]:
    return source_sentences(fields), guidance.plus({**fields, "focus": None})


def _pieces(request: Request, model: TranslatingModel, glossary: Glossary | None) -> list[_Piece]:
    """One that has no word is its own translation, and its request is empty."""
    (config, _, tokenizer), source, pieces = model.blueprint, request.document, []
    general = replace(request.guidance, require=())
    for number, (first, last) in enumerate(sentence_spans(source)):
        sentence, base = source.text[first:last], 0 if source.sections else first
        cuts = cut_pieces(sentence, tokenizer, config.text.window)
        shared = general
        if (limit := general.limit) and cuts[1:]:  # less the spaces that will join them
            most = (limit.most - (len(cuts) - 1) * (limit.unit == "chars")) // len(cuts)
            shared = replace(general, limit=replace(limit, most=most))
        for start, end in cuts:
            text, guidance, dropped = sentence[start:end], shared, []
            for term in glossary.required_by(text) if glossary else ():
                try:
                    guidance = guidance.plus({"require": term})
                except KeygistError:
                    dropped.append(term)
            read = document.Document(text if any(map(str.isalnum, fold(text))) else "")
            kept = Result(None, text.strip()[: limit.most if limit else None])
            pieces.append(
                _Piece(number, base + start, Request(None, read, guidance), dropped, kept)
            )
    return pieces


def _translate(
    runs: Sequence[list[_Piece]],
    model: TranslatingModel,
    options: Options,
    only: _Piece | None = None,
) -> None:
    at_a_time = max(1, _AT_A_TIME // model.blueprint.config.text.run)
    for group in (runs[first : first + at_a_time] for first in range(0, len(runs), at_a_time)):
        read = (model.read_run([piece.request for piece in run], options.raw) for run in group)
        pairs = zip(chain(*group), chain(*read), strict=True)
        pieces, briefs = zip(*(p for p in pairs if only is None or p[0] is only), strict=True)
        requests = [piece.request for piece in pieces]
        written = model.write(requests, briefs, options.beam, options.count, options.threads)
        for piece, result in zip(pieces, written, strict=True):
            piece.result = result


def _place_required(
    guidance: Guidance, runs: list[list[_Piece]], model: TranslatingModel, options: Options
) -> None:
    """Each phrase is required of the sentence that has it, or else that came nearest to it."""
    if not (guidance.require and runs):
        return
    places = [(run, piece) for run in runs for piece in run]
    phrases, scores = [group[0] for group in guidance.require], []
    for run in runs:
        briefs = model.read_run([piece.request for piece in run], raw=True)
        scores.append(phrase_affinities(model, briefs, [str(p.result) for p in run], phrases))
    for group, column in zip(guidance.require, np.vstack(scores).T, strict=True):
        lacks = Guidance(require=(group,)).unmet
        has = np.array([not lacks(str(piece.result)) for _, piece in places])
        run, piece = places[np.lexsort([-column, ~has])[0]]
        with suppress(KeygistError):  # there is no room for it, and it stays unmet
            wanted = piece.request.guidance.plus({"require": [group]})
            piece.request = piece.request._replace(guidance=wanted)
        if not has.any() or options.count > 1:
            _translate([run], model, options, only=piece)


def _assembled(
    request: Request, pieces: list[_Piece], model: TranslatingModel, count: int
) -> Result:
    gap = "" if model.blueprint.config.language == "zh" else " "
    versions = [[""] * (pieces[-1].sentence + 1 if pieces else 0) for _ in range(count)]
    spans = []
    for piece in pieces:
        at, texts = piece.sentence, [str(piece.result), *map(str, piece.result.alternatives)]
        for sentences, text in zip(versions, texts + texts[:1] * count, strict=False):
            sentences[at] += gap + text if sentences[at] and text else text
        shift, offset = len(versions[0][at]) - len(texts[0]), piece.offset
        spans += [
            Span(
                s.start + shift,
                s.end + shift,
                s.source_start + offset,
                s.source_end + offset,
                sentence=at,
            )
            for s in piece.result.spans
        ]
    output, *others = map(list, dict.fromkeys(map(tuple, versions)))
    unmet = request.guidance.unmet("\n.\n".join(output))
    unmet += [term for piece in pieces for term in (*piece.dropped, *piece.result.unmet)]
    cut, fallback = (any(getattr(p.result, flag) for p in pieces) for flag in ("cut", "fallback"))
    return Result(
        request.id, output, list(others), spans, [*dict.fromkeys(unmet)], False, cut, fallback
    )
