"""A model's scores on a file, beside a simple baseline's."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, takewhile, tee
from typing import Any

import numpy as np

from keygist.errors import KeygistError
from keygist.features.mentions import MentionReader
from keygist.io.fields import (
    gold_keywords,
    located,
    reader_comments,
    references,
    source_article,
    source_document,
)
from keygist.io.mentions import linked_mentions
from keygist.io.parallel import translation_pairs
from keygist.io.paths import Source, source_paths
from keygist.io.reader import Reader
from keygist.io.records import source_record, with_table
from keygist.io.rows import Row, make_row
from keygist.jobs import comment, describe, headline, keywords, link, summarize, translate
from keygist.jobs.batching import Job, own_model, own_writer
from keygist.jobs.graph import graph_of_row
from keygist.jobs.options import Options, make_options
from keygist.metrics.bleu import score_bleu
from keygist.metrics.comments import score_comments
from keygist.metrics.keywords import score_keywords
from keygist.metrics.links import score_links
from keygist.metrics.report import score
from keygist.result import Result
from keygist.runtime.likelihood import log_likelihoods
from keygist.runtime.loading import ModelLike, load
from keygist.search.guidance import Guidance, Request
from keygist.search.limits import Limit
from keygist.text.script import detect_language, fold
from keygist.text.sentences import split_sentences

_LEAD_LENGTHS = {"zh": (20, 30, 60), "en": (10, 15, 20)}  # characters; words
_OPENING = 1000


def evaluate(
    model: ModelLike,
    file: Source,
    *,
    duc: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    format: str | None = None,
    text_field: str | None = None,
    summary_field: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The scores of the model's job, and the same for `baseline`.

    `options` are those of the model's job. `file` may be a pair: texts, and their references.
    """
    loaded = load(model)
    job = loaded.jobs[0]
    chosen = make_options(
        job, {"model": loaded, **options, **({"seed": seed} if job == "comment" else {})}
    )
    if chosen.together:
        raise KeygistError("`together` cannot be evaluated: each row has its own reference")
    reader = Reader(encoding, format, text_field, summary_field)
    reader = {"describe": reader.for_records(), "translate": reader.for_sentences()}.get(
        job, reader
    )
    rows = reader.labelled(file)
    if (first := next(rows, None)) is None:
        raise KeygistError(f"{source_paths(file)[0]} has no rows")
    rows = chain([first], rows)
    if job in ("headline", "summarize"):
        return _summaries(rows, chosen, job, duc, seed)
    scorers = {"keywords": _keywords, "describe": _descriptions, "comment": _comments}
    scorers |= {"translate": _translations, "link": _links}
    return scorers[job](rows, chosen, seed)


def _keywords(rows: Iterator[Row], chosen: Options, seed: int) -> dict[str, Any]:
    plain = replace(chosen, model=None, method="textrank", focus=None)
    gold, *outputs = _run(rows, gold_keywords, keywords.results, chosen, plain)
    ours, theirs = (
        score_keywords([list(map(str, r.output)) for r in each], gold, chosen.top, seed)
        for each in outputs
    )
    return {**ours, "baseline": {"name": "TextRank", **theirs}}


def _descriptions(rows: Iterator[Row], chosen: Options, seed: int) -> dict[str, Any]:
    def read(fields: Mapping[str, Any]) -> tuple[list[str], str]:
        return references(fields), " ".join(source_record(fields).text.split())

    def scores(texts: Iterable[object]) -> dict[str, Any]:
        outputs = list(map(str, texts))
        rouge, bleu = score(outputs, groups, seed=seed), score_bleu(outputs, groups, seed)
        intervals = bleu["intervals"] | rouge["intervals"]
        signature = f"BLEU {bleu['signature']}; ROUGE {rouge['signature']}"
        return bleu | rouge | {"intervals": intervals, "signature": signature}

    known, results = _run(map(with_table, rows), read, describe.results, chosen)
    groups, values = zip(*known, strict=True)
    return {
        **scores(results),
        "fallback": _fallback_share(results),
        "baseline": {"name": "the values alone", **scores(values)},
    }


def _comments(rows: Iterator[Row], chosen: Options, seed: int) -> dict[str, Any]:
    model = own_writer("comment", chosen)

    def read(fields: Mapping[str, Any]) -> tuple[list[str], str, Any]:
        comments = reader_comments(fields)
        vertices = graph_of_row(make_row(fields, 1, ""), Options())["vertices"]
        brief = model.brief(Request(None, source_article(fields), Guidance()), raw=True)
        if not brief.writer.passage.has_words:
            raise KeygistError("the part that the model reads has no words")
        own = [vertex["text"] for vertex in vertices if vertex["kind"] == "keyword"]
        return own, comments[0], log_likelihoods(model, brief, comments).sum(0)

    known, results = _run(rows, read, comment.results, chosen)
    words, readers, likelihoods = zip(*known, strict=True)
    return {
        **score_comments(list(map(str, results)), words, np.array(likelihoods), seed),
        "baseline": {"name": "first reader's", **score_comments(readers, words, None, seed)},
    }


def _translations(rows: Iterator[Row], chosen: Options, seed: int) -> dict[str, Any]:
    known, results = _run(rows, translation_pairs, translate.results, chosen)
    outputs: list[str] = []
    sources, groups = [], []
    for (document, targets), result in zip(known, results, strict=True):
        # A `text` has one reference, however many sentences it is.
        outputs += result.output if targets[1:] else [" ".join(result.output)] * len(targets)
        sources += [document.text[start:end] for _, start, end in document.parts()]
        groups += [[target] for target in targets]
    if not groups:
        raise KeygistError("no row has a sentence")
    ours, theirs = (
        score_bleu(texts, groups, seed, lowercase=False) for texts in (outputs, sources)
    )
    return {**ours, "baseline": {"name": "the source as it is", **theirs}}


def _links(rows: Iterator[Row], chosen: Options, seed: int) -> dict[str, Any]:
    vocabulary = own_model("link", chosen).blueprint.vocabulary

    def read(fields: Mapping[str, Any]) -> tuple[list[str | None], list[str | None]]:
        document, mentions = linked_mentions(fields)
        reader = MentionReader(document.text, vocabulary)
        likeliest = [next(iter(reader.candidates(mention)), None) for mention in mentions]
        return [mention.entity for mention in mentions], likeliest

    known, results = _run(rows, read, link.results, chosen)
    gold, likeliest = zip(*known, strict=True)
    return {
        **score_links([[each.entity for each in result.output] for result in results], gold, seed),
        "baseline": {"name": "highest prior", **score_links(likeliest, gold, seed)},
    }


def _summaries(
    rows: Iterator[Row], chosen: Options, job: str, duc: bool, seed: int
) -> dict[str, Any]:
    limit = chosen.guidance().limit or Limit("sentences", 3)

    def read(fields: Mapping[str, Any]) -> tuple[list[str], str]:
        text = source_document(fields).text
        return references(fields), text[:_OPENING] if job == "headline" else lead(text, limit)

    work = headline.results if job == "headline" else summarize.results
    known, results = _run(rows, read, work, chosen)
    groups, openings = zip(*known, strict=True)
    leads = _short_leads(openings) if job == "headline" else {f"first {limit}": openings}
    baselines = [
        {"name": name, **score(texts, groups, duc=duc, seed=seed)} for name, texts in leads.items()
    ]
    return {
        **score(results, groups, duc=duc, seed=seed),
        "fallback": _fallback_share(results),
        "baseline": max(baselines, key=lambda baseline: baseline["rouge1"]),
    }


def _fallback_share(results: Sequence[Result]) -> float:
    return round(sum(result.fallback for result in results) / len(results), 4)


def lead(text: str, limit: Limit) -> str:
    """The first sentences that fit, and at least one."""
    sentences = [text[start:end] for start, end in split_sentences(text)]
    sizes = (1 if limit.unit == "sentences" else limit.size(fold(each), ()) for each in sentences)
    count = sum(1 for _ in takewhile(lambda total: total <= limit.most, accumulate(sizes)))
    return " ".join(sentences[: max(1, count)])


def _run(
    rows: Iterator[Row], read: Callable[[Mapping[str, Any]], Any], work: Job, *settings: Options
) -> list[tuple[Any, ...]]:
    """What `read` takes from each row; then the results under each of the `settings`.

    The rows are read once, as a pipe must be. The first bad row ends the run.
    """
    for_score, *for_jobs = tee(((row, located(row, read)) for row in rows), 1 + len(settings))
    streams = [
        work((row for row, _ in pairs), options)
        for pairs, options in zip(for_jobs, settings, strict=True)
    ]
    table = []
    for *results, (_, known) in zip(*streams, for_score, strict=True):
        if results[0].error:
            raise KeygistError(results[0].error)
        table.append((known, *results))
    return list(zip(*table, strict=True))


def _short_leads(openings: tuple[str, ...]) -> dict[str, Any]:
    chinese = detect_language(" ".join(text[:40] for text in openings[:100])) == "zh"
    return {
        f"first {length} {'characters' if chinese else 'words'}": [
            " ".join(text[:length].split() if chinese else text.split()[:length])
            for text in openings
        ]
        for length in _LEAD_LENGTHS["zh" if chinese else "en"]
    }
