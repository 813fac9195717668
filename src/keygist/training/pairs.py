"""Training examples from files of rows."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from keygist.config import SCORERS, STYLES, ModelConfig, TextSettings
from keygist.errors import KeygistError
from keygist.io.fields import gold_keywords, located, references, source_document
from keygist.io.paths import Source, source_paths
from keygist.io.reader import Reader
from keygist.runtime.condensing import condense
from keygist.search.guidance import Guidance
from keygist.text.document import Document
from keygist.text.markup import hide_markup
from keygist.text.script import fold
from keygist.training.corpus import Pair


class Example(NamedTuple):
    document: Document
    references: list[str]  # summaries, or keywords; none for an unlabelled row
    style: str


class ExampleFile:
    """Can be read more than once."""

    def __init__(self, source: Source, config: ModelConfig, reader: Reader) -> None:
        self._source, self._reader, self._settings = source, reader, config.training
        self._keywords = SCORERS.get(config.architecture) == "keywords"
        self._writes = config.architecture not in SCORERS
        self.name = " and ".join(source_paths(source))
        self.skipped = 0
        self.share = 1.0  # of the rows that are used, drawn evenly from the whole file

    def __iter__(self) -> Iterator[Example]:
        self.skipped = good = 0
        first_fault = ""
        for row in self._reader.labelled(self._source):
            try:
                example = located(row, self._example)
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
        document = source_document(fields)
        names = ("keywords",) if self._keywords else ("summary", "summaries")
        found = []
        if any(map(fields.get, names)) or not self._settings.unlabelled_rows:
            found = gold_keywords(fields) if self._keywords else references(fields)
        for name, value in [("text", document.text), *((names[0], each) for each in found)]:
            if not any(fold(char).strip() for char in value):
                raise KeygistError(f"`{name}` is empty")
        if self._writes and not any(fold(char).strip() for char in hide_markup(document.text)):
            raise KeygistError("`text` holds nothing but markup and code")
        style = fields.get("style")
        return Example(document, found, style if style in STYLES else "auto")


def pairs_of(example: Example, settings: TextSettings) -> list[Pair]:
    """What a generator learns from: a pair for each reference."""
    document = example.document
    text = hide_markup(
        (condense(document, Guidance(), settings) if settings.condense else document).text
    )
    return [Pair(text, summary.strip(), example.style) for summary in example.references]
