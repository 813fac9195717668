"""A model's scores on a file, beside the lead baseline's."""

import os
from collections.abc import Iterator
from typing import Any

from keygist.errors import KeygistError
from keygist.io.fields import located, references, source_text
from keygist.io.rows import Row, read_rows
from keygist.jobs.headline import headline_rows
from keygist.jobs.models import ModelLike
from keygist.jobs.options import make_options
from keygist.metrics.report import score
from keygist.text.script import detect_language

_LEAD_LENGTHS = {"zh": (20, 30, 60), "en": (10, 15, 20)}  # characters; words
_OPENING = 1000


def evaluate(
    model: ModelLike,
    file: str | os.PathLike[str],
    *,
    duc: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The fields of `score`, the share of rows that fell back, and the same for `baseline`.

    The baseline is each text's opening, at the best of three lengths. `options` are `headline`'s.
    """
    openings: list[str] = []
    groups: list[list[str]] = []

    def rows() -> Iterator[Row]:
        for row in read_rows(os.fspath(file), encoding):
            groups.append(located(row, references))
            openings.append(located(row, source_text)[:_OPENING])
            yield row

    outputs, fallbacks = [], 0
    for result in headline_rows(rows(), make_options({"model": model, **options})):
        if result.error:
            raise KeygistError(result.error)
        outputs.append(str(result))
        fallbacks += result.fallback
    if not outputs:
        raise KeygistError(f"{os.fspath(file)} has no rows")

    language = detect_language(" ".join(text[:40] for text in openings[:100]))
    baselines = [
        {
            "name": f"first {length} {'characters' if language == 'zh' else 'words'}",
            **score(
                [_lead(text, length, language) for text in openings], groups, duc=duc, seed=seed
            ),
        }
        for length in _LEAD_LENGTHS[language]
    ]
    return {
        **score(outputs, groups, duc=duc, seed=seed),
        "fallback": round(fallbacks / len(outputs), 4),
        "baseline": max(baselines, key=lambda baseline: baseline["rouge1"]),
    }


def _lead(text: str, length: int, language: str) -> str:
    return " ".join(text[:length].split() if language == "zh" else text.split()[:length])
