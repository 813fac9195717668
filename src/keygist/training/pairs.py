"""Training examples from files of rows."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from keygist.config import STYLES, ModelConfig, TextSettings, job_of
from keygist.errors import KeygistError
from keygist.features.reading import shown_text
from keygist.features.record import arranged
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
from keygist.runtime.condensing import condense
from keygist.search.guidance import Guidance
from keygist.text.document import Document
from keygist.text.markup import hide_markup
from keygist.text.script import fold
from keygist.training.corpus import Pair

# For each job: how a row's source and references are read, and what the references are called.
_READERS = {
    "headline": (source_document, references, ("summary", "summaries")),
    "summarize": (source_document, references, ("summary", "summaries")),
    "keywords": (source_document, gold_keywords, ("keywords",)),
    "describe": (source_record, references, ("summary", "summaries")),
    "comment": (source_article, reader_comments, ("comments", "comment")),
}
_PAIRED: dict[str, Callable[[Mapping[str, Any]], tuple[Document, list[Any]]]] = {
    "translate": translation_pairs,
    "link": linked_mentions,
}


class Example(NamedTuple):
    document: Document
    references: list[Any]  # texts, or a linker's mentions; none for an unlabelled row
    style: str


class ExampleFile:
    """Can be read more than once."""

    def __init__(self, source: Source, config: ModelConfig, reader: Reader) -> None:
        self._job, self._text = job_of(config.architecture), config.text
        reader = reader.for_records() if self._job == "describe" else reader
        reader = reader.for_sentences() if self._job == "translate" else reader
        self._source, self._reader, self._settings = source, reader, config.training
        self.name = " and ".join(source_paths(source))
        self.skipped = 0
        self.share = 1.0  # of the rows that are used, drawn evenly from the whole file

    def __iter__(self) -> Iterator[Example]:
        self.skipped = good = 0
        first_fault = ""
        for row in self._reader.labelled(self._source):
            try:
                example = located(with_table(row) if self._reader.records else row, self._example)
            except KeygistError as error:
                if not self._settings.skip_bad_rows:
                    hint = "--set skip_bad_rows=true passes over such rows"
                    raise KeygistError(f"{error}; {hint}") from error
                self.skipped += 1
                first_fault = first_fault or f"; {error}"
                continue
            if math.ceil((good + 1) * self.share) > math.ceil(good * self.share):
                yield example
            good += 1
        if not good:
            raise KeygistError(f"{self.name} has no usable rows{first_fault}")

    def describe(self, count: int) -> str:
        skipped = f", {self.skipped} bad rows skipped" if self.skipped else ""
        part = f" ({self.share:.0%} of the file, to fit the time)" if self.share < 1 else ""
        return f"{self.name}: {count} pairs{part}{skipped}"

    def _example(self, fields: Mapping[str, Any]) -> Example:
        if self._job in _PAIRED:
            return Example(*_PAIRED[self._job](fields), "auto")
        read_source, read_references, names = _READERS[self._job]
        document, found = read_source(fields), []
        if any(map(fields.get, names)) or not self._settings.unlabelled_rows:
            found = read_references(fields)
        if self._job == "describe":
            document = arranged(document, self._text)
        if self._job == "comment":  # real threads have some that are only invisible characters
            found = [each for each in found if fold(each).strip()] or found
        source = "table" if self._reader.records else "text"
        for name, value in [(source, document.text), *((names[0], each) for each in found)]:
            if not any(fold(char).strip() for char in value):
                raise KeygistError(f"`{name}` is empty")
        if self._job == "headline" and not any(
            fold(char).strip() for char in hide_markup(document.text)
        ):
            raise KeygistError("`text` holds nothing but markup and code")
        style = fields.get("style")
        return Example(document, found, style if style in STYLES else "auto")


def pairs_of(example: Example, settings: TextSettings) -> list[Pair]:
    """What a generator learns from: a pair for each reference."""
    document = example.document
    document = condense(document, Guidance(), settings) if settings.condense else document
    text = shown_text(document, settings)
    return [Pair(text, summary.strip(), example.style) for summary in example.references]
