"""What `table2text` reads of a record: its values' tokens, each with its field and its place."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from keygist.config import TextSettings
from keygist.features.passage import Passage, mark_tokens, seek_phrases
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import OTHER_FIELD, Vocabulary
from keygist.text.document import Document, joined
from keygist.text.field_names import field_path, field_words
from keygist.text.tokens import Token
from keygist.text.words import comparable, find_phrase

MAX_POSITION = 30
# Columns of `fields`. A position counts from 1, from the value's start and from its end.
FIELD, PARENT, FROM_START, FROM_END = range(4)
# How much of a field a text tells: a word of its value or its name; all of its value's words.
# A field's usual level may also be ALWAYS: nearly every text has its value just as it is written.
UNTOLD, HINTED, TOLD, ALWAYS = range(4)


class Field(NamedTuple):
    name: str
    tokens: list[Token]


def arranged(record: Document, settings: TextSettings) -> Document:
    """Sorted by name, the order that a record came in cannot change its description."""
    if settings.field_order == "given":
        return record
    values = [(name, record.text[start:end]) for name, start, end in record.parts()]
    return joined(sorted(values, key=lambda item: (field_path(item[0]), item[1])))


def essential_values(record: Document, vocabulary: Vocabulary) -> list[str]:
    """Those without which a description has failed. The commonest field, its subject, is first."""
    found = sorted(
        (vocabulary.field_id(key), record.text[start:end])
        for name, start, end in record.parts()
        if vocabulary.fields.get(key := field_path(name)[-1]) == ALWAYS and key != OTHER_FIELD
    )
    return [value for _, value in found]


def record_fields(
    document: Document, folded: str, tokenizer: Tokenizer, settings: TextSettings
) -> list[Field]:
    fields = [
        Field(name, list(islice(tokenizer.tokens(folded, start, end), settings.window + 1)))
        for name, start, end in document.parts()
    ]
    return [field for field in fields if field.tokens]


def read_record(
    document: Document,
    tokenizer: Tokenizer,
    settings: TextSettings,
    vocabulary: Vocabulary,
    focus: Sequence[str] = (),
    require: Sequence[Sequence[str]] = (),
    avoid: Sequence[str] = (),
) -> Passage:
    """Unless it is asked for, a field is left out if the model could only garble it: it is
    unknown to a model that never met an unknown one, or its value has an avoided phrase.
    """
    text, folded, patterns = seek_phrases(document.text, focus, require)
    length, named = len(document.text), set(map(field_path, focus))
    fields = record_fields(document, folded, tokenizer, settings)
    if len(text) > length:
        fields.append(Field("", list(tokenizer.tokens(folded, length))))
    banned = [comparable(phrase) for phrase in avoid]
    tokens: list[Token] = []
    marks: list[bool] = []
    rows: list[tuple[int, ...]] = []
    labels, left_out = [], False
    for number, (name, own) in enumerate(fields):
        path, marked = field_path(name), mark_tokens(folded, own, patterns)
        usual = vocabulary.fields.get(path[-1], vocabulary.fields.get(OTHER_FIELD))
        value = comparable(text[own[0].start : own[-1].end]) if banned else ""
        if any(marked) or path in named:
            usual = TOLD
        elif usual is None or any(find_phrase(value, phrase) >= 0 for phrase in banned):
            left_out = True
            continue
        ids = vocabulary.field_id(path[-1]), vocabulary.field_id(path[-2]) if path[1:] else 0
        rows += [(*ids, at + 1, len(own) - at, min(usual, TOLD), number) for at in range(len(own))]
        tokens += own
        marks += marked
        labels.append(field_words(name))
    table = np.array(rows, np.int64).reshape(-1, 6)
    if len(tokens) > settings.window:
        # Every value keeps its beginning; as published, the record keeps its first fields.
        ranks = table[:, FROM_START] if settings.field_order == "sorted" else table[:, -1]
        kept = np.sort(np.lexsort([ranks, np.logical_not(marks)])[: settings.window])
        tokens, marks, table = [tokens[i] for i in kept], [marks[i] for i in kept], table[kept]
    condensed = left_out or len(tokens) < len(rows)
    table[:, FROM_START : FROM_END + 1].clip(max=MAX_POSITION, out=table[:, 2:4])
    structure = {"fields": table[:, :4], "mentions": table[:, 4]}
    return Passage(text, folded, length, tokens, marks, condensed, structure, "\n".join(labels))
