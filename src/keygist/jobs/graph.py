"""An article's topic graph, as data."""

from typing import Any

import numpy as np

from keygist.config import ModelConfig, TextSettings
from keygist.errors import KeygistError
from keygist.features.article import article_passage
from keygist.features.passage import Passage
from keygist.features.tokenizer import Tokenizer
from keygist.features.topic_graph import KEYWORDS, WINDOW, Kind, edge_weights, topic_vertices
from keygist.io.fields import located, source_article
from keygist.io.rows import Row, make_row
from keygist.jobs.batching import Document
from keygist.jobs.options import Options, make_options
from keygist.runtime.loading import load_for

_DEFAULTS = TextSettings(window=WINDOW, textrank_words=KEYWORDS)


def graph(document: Document, **options: Any) -> dict[str, Any]:
    """The `vertices`, `edges` and `sentences` of a string's or a row's topic graph.

    The options are `focus`; `edges`, which is `sentences` or `tfidf`; and a `graph2seq` `model`,
    for the graph that it reads.
    """
    return graph_of_row(make_row(document, 1, ""), make_options("graph", options))


def graph_of_row(row: Row, options: Options) -> dict[str, Any]:
    settings, tokenizer = _DEFAULTS, Tokenizer("character")
    if options.model is not None:
        blueprint = load_for("comment", options.model).blueprint
        settings, tokenizer = blueprint.config.text, blueprint.tokenizer
    article, focus = located(row, source_article), located(row, options.guidance().plus).focus
    config = ModelConfig(architecture="graph2seq", text=settings)
    passage, body = article_passage(article, tokenizer, config, focus), article.sections[1].start
    if not passage.has_words:
        raise KeygistError(f"{row.place or 'the document'} has no words to make a graph of")
    vertices = topic_vertices(passage, body, settings)
    held = {each for vertex in vertices[1:] for each in vertex.sentences}
    numbers = {each: at for at, each in enumerate(sorted(held, key=lambda tokens: tokens.start))}
    weights = edge_weights(passage, vertices, options.edges or settings.edges)
    spans = (_span(passage, each) for each in numbers)
    return {
        "id": row.id,
        "vertices": [
            {
                "kind": kind.name.lower(),
                "text": article.text[slice(*_span(passage, name or sentences[0]))]
                if kind != Kind.EMPTY
                else "",
                "sentences": [numbers[each] for each in sentences if kind != Kind.TITLE],
            }
            for kind, name, sentences, _ in vertices
        ],
        "edges": [
            {"from": left, "to": right, "weight": round(float(weights[left, right]), 4)}
            for left, right in np.argwhere(np.triu(weights)).tolist()
        ],
        "sentences": [
            {"text": article.text[a:b], "start": a - body, "end": b - body} for a, b in spans
        ],
        "condensed": passage.condensed,
    }


def _span(passage: Passage, tokens: range) -> tuple[int, int]:
    return passage.tokens[tokens[0]].start, passage.tokens[tokens[-1]].end
