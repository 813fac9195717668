"""Training pairs from a file of rows."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from keygist.config import STYLES
from keygist.errors import KeygistError
from keygist.io.fields import located, references, source_text
from keygist.io.rows import holds_rows, read_rows
from keygist.text.script import fold
from keygist.training.corpus import Pair


class PairFile:
    """Can be read more than once. A row with several references gives a pair for each."""

    def __init__(self, path: Path, skip_bad_rows: bool, encoding: str | None = None) -> None:
        if not holds_rows(path):
            raise KeygistError(f"{path}: give a .jsonl file of rows with `text` and `summary`")
        self.path, self._skip_bad_rows, self._encoding = path, skip_bad_rows, encoding
        self.skipped = 0
        self.share = 1.0  # of the rows that are used, drawn evenly from the whole file

    def __iter__(self) -> Iterator[Pair]:
        self.skipped = good = 0
        first_fault = ""
        for row in read_rows(self.path, self._encoding):
            try:
                pairs = located(row, _pairs)
            except KeygistError as error:
                if not self._skip_bad_rows:
                    hint = "--set skip_bad_rows=true passes over such rows"
                    raise KeygistError(f"{error}; {hint}") from error
                self.skipped += 1
                first_fault = first_fault or f"; {error}"
                continue
            if math.ceil((good + 1) * self.share) > math.ceil(good * self.share):
                yield from pairs
            good += 1
        if not good:
            raise KeygistError(f"{self.path} has no usable rows{first_fault}")


def _pairs(fields: Mapping[str, Any]) -> list[Pair]:
    text, summaries = source_text(fields), references(fields)
    for name, value in [("text", text), *(("summary", summary) for summary in summaries)]:
        if not any(fold(char).strip() for char in value):
            raise KeygistError(f"`{name}` is empty")
    style = fields.get("style")
    return [
        Pair(text, summary.strip(), style if style in STYLES else "auto") for summary in summaries
    ]
