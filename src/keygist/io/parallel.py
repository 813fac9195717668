"""A row to translate: its sentences and their translations. And a glossary."""

import os
from collections.abc import Mapping
from typing import Any

from keygist.errors import KeygistError
from keygist.io.fields import list_field, located, source_document, text_field
from keygist.io.reader import Reader
from keygist.text.document import Document, Section, joined
from keygist.text.sentences import split_sentences

GlossaryLike = Mapping[str, str] | str | os.PathLike[str]


def source_sentences(fields: Mapping[str, Any]) -> Document:
    """A section for each of `sentences`. Without those: `text`, with no sections."""
    if fields.get("sentences") is None:
        return Document(source_document(fields).text)
    document = joined([("", sentence) for sentence in _texts(fields, "sentences")])
    text_field({"sentences": document.text}, "sentences")
    return document


def sentence_spans(document: Document) -> list[tuple[int, int]]:
    if document.sections:
        return [(start, end) for _, start, end in document.parts()]
    return split_sentences(document.text)


def translation_pairs(fields: Mapping[str, Any]) -> tuple[Document, list[str]]:
    """A document with a section for each translation. A `text` and its `target` are one pair."""
    document = source_sentences(fields)
    if fields.get("sentences") is None:
        return document._replace(sections=(Section(0, ""),)), [text_field(fields, "target")]
    if len(targets := _texts(fields, "target")) != len(document.sections):
        raise KeygistError(f"{len(document.sections)} `sentences` but {len(targets)} in `target`")
    return document, targets


def read_glossary(glossary: GlossaryLike) -> dict[str, str]:
    """A mapping as it is; or a file of rows with `source` and `target`."""
    if isinstance(glossary, Mapping):
        return dict(_term({"source": term, "target": its}) for term, its in glossary.items())
    if not isinstance(glossary, str | os.PathLike):
        raise KeygistError(f"`glossary` is a mapping or a file, not {type(glossary).__name__}")
    rows = Reader(needs=("source", "target"), expects_rows=True).rows(glossary)
    return dict(located(row, _term) for row in rows)


def _term(fields: Mapping[str, Any]) -> tuple[str, str]:
    source, target = (text_field(fields, name).strip() for name in ("source", "target"))
    if not (source and target):
        raise KeygistError(f"the glossary's entry {source or target!r} has an empty side")
    return source, target


def _texts(fields: Mapping[str, Any], name: str) -> list[str]:
    if isinstance(fields.get(name), str):
        return [text_field(fields, name)]
    return [text_field({name: item}, name) for item in list_field(fields, name)]
