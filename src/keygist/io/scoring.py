"""The files that `keygist score` reads: a text a line, or rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from keygist.errors import KeygistError
from keygist.io.fields import located, references, text_field
from keygist.io.files import iter_lines, open_text
from keygist.io.rows import holds_rows, read_rows

Texts = list[tuple[Any, list[str]]]  # a row's own id, or None, and its texts


def read_pairs(
    prediction_file: str, reference_files: Sequence[str], encoding: str | None = None
) -> tuple[list[str], list[list[str]]]:
    """Paired by id where both sides have the same ids, and otherwise in order."""
    predictions = _read(prediction_file, _output, encoding)
    ids = [repr(key) for key, _ in predictions]
    groups: list[list[str]] = [[] for _ in predictions]
    for path in reference_files:
        found = _read(path, references, encoding)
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
    return ["" if "error" in fields and not fields.get("output") else text_field(fields, "output")]


def _read(
    path: str, texts: Callable[[Mapping[str, Any]], list[str]], encoding: str | None
) -> Texts:
    if holds_rows(path):
        return [(row.fields.get("id"), located(row, texts)) for row in read_rows(path, encoding)]
    with open_text(path, encoding) as stream:
        return [(None, [line.rstrip("\r\n")]) for line in iter_lines(stream, path)]
