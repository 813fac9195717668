"""What `graph2seq` reads of an article: its topic graph as arrays, or a baseline's view of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress, islice

import numpy as np

from keygist.config import SEQUENCE_BASELINES, ModelConfig
from keygist.features.passage import Passage, read_passage
from keygist.features.tokenizer import Tokenizer
from keygist.features.topic_graph import (
    TITLED,
    Kind,
    Vertex,
    edge_weights,
    split_article,
    terms_of,
    tokens_of,
    topic_vertices,
)
from keygist.features.vocabulary import Vocabulary
from keygist.text.document import Document
from keygist.text.markup import hide_markup


def article_passage(
    article: Document,
    tokenizer: Tokenizer,
    config: ModelConfig,
    focus: Sequence[str] = (),
    require: Sequence[Sequence[str]] = (),
) -> Passage:
    """`article` has two sections, its title and its text."""
    body, baseline = article.sections[1].start, config.network.baseline
    title, text = article.text[:body], hide_markup(article.text[body:])
    if baseline == "title" and title.strip():
        text = ""
    elif baseline == "text":
        title = "\n" * body
    return read_passage(title + text, tokenizer, config.text.window, focus, require)


def read_article(
    article: Document,
    tokenizer: Tokenizer,
    config: ModelConfig,
    vocabulary: Vocabulary,
    focus: Sequence[str] = (),
    require: Sequence[Sequence[str]] = (),
) -> Passage:
    """The passage's tokens are those that can be copied: each keyword's, once."""
    passage = article_passage(article, tokenizer, config, focus, require)
    if config.network.baseline in SEQUENCE_BASELINES or not passage.has_words:
        return passage
    settings, vertices = config.text, _vertices(passage, article.sections[1].start, config)
    ids = vocabulary.look_up(token.key for token in passage.tokens).tolist()
    members = np.zeros((len(vertices), settings.vertex_window), np.int64)
    names = np.zeros(len(ids), np.int64)
    for number, vertex in enumerate(vertices):
        own = (ids[sentence.start : sentence.stop] for sentence in vertex.sentences)
        text = list(islice(chain.from_iterable(own), settings.vertex_window))
        members[number, : len(text)] = text
        names[vertex.name.start : vertex.name.stop] = number + 1
    edges = np.zeros((len(vertices), settings.vertices), np.float32)
    edges[:, : len(vertices)] = edge_weights(passage, vertices, settings.edges)
    kept = names > 0
    if not kept.any() or passage.tokens[kept.argmax()].start >= passage.length:
        kept |= [token.word == passage.first_word for token in passage.tokens]  # so it is not empty
    kinds = np.array([TITLED if vertex.titled else vertex.kind for vertex in vertices], np.int64)
    return replace(
        passage,
        tokens=list(compress(passage.tokens, kept.tolist())),
        focus=list(compress(passage.focus, kept.tolist())),
        structure={"names": names[kept], "kinds": kinds, "members": members, "edges": edges},
    )


def _vertices(passage: Passage, body: int, config: ModelConfig) -> list[Vertex]:
    baseline, most = config.network.baseline, config.text.vertices
    if baseline == "none":
        return topic_vertices(passage, body, config.text)
    if baseline == "sentences":
        title, sentences = split_article(passage, body)
        return [Vertex(Kind.SENTENCE, range(0), [each]) for each in sentences[:most] or [title]]
    if baseline == "words":
        commonest = sorted(terms_of(passage).values(), key=lambda uses: -len(uses))[:most]
        names = [tokens_of(uses[0], passage) for uses in commonest]
    else:
        names = [vertex.name for vertex in topic_vertices(passage, body, config.text)]
    bag = [Vertex(Kind.KEYWORD, name, []) for name in names if name]
    return bag or [Vertex(Kind.EMPTY, range(0), [])]
