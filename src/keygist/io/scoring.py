"""The files that `keygist score` reads: a text a line, or rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from keygist.errors import KeygistError
from keygist.io.fields import located, references, text_field
from keygist.io.paths import holds_rows
from keygist.io.reader import Reader

Texts = list[tuple[Any, list[str]]]  # a row's own id, or None, and its texts


def read_pairs(
    prediction_file: str, reference_files: Sequence[str], reader: Reader
) -> tuple[list[str], list[list[str]]]:
    """Paired by id where both sides have the same ids, and otherwise in order."""
    predictions = _read(prediction_file, _output, Reader(reader.encoding, needs=("output",)))
    ids = [repr(key) for key, _ in predictions]
    groups: list[list[str]] = [[] for _ in predictions]
    for path in reference_files:
        found = _read(path, references, replace(reader, needs=("summary", "summaries")))
        if len(found) != len(predictions):
            raise KeygistError(
                f"{prediction_file} has {len(predictions)} texts but {path} has {len(found)}"
            )
        by_id = {repr(key): texts for key, texts in found}
        same_ids = len(by_id) == len(found) and by_id.keys() == set(ids)
        for group, key, (_, texts) in zip(groups, ids, found, strict=True):
            group += by_id[key] if same_ids else texts
    return [texts[0] for _, texts in predictions], groups


def _output(fields: Mapping[str, Any]) -> list[str]:
    """A row that failed scores nothing, and stays in the mean."""
    return [
        "" if fields.get("error") and not fields.get("output") else text_field(fields, "output")
    ]


def _read(path: str, texts: Callable[[Mapping[str, Any]], list[str]], reader: Reader) -> Texts:
    if holds_rows(path):
        return [(row.fields.get("id"), located(row, texts)) for row in reader.rows(path)]
    return [(None, [row.fields["text"]]) for row in replace(reader, format="lines").rows(path)]
