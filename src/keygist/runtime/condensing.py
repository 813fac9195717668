"""Fitting a long text into a generator's window."""

from typing import cast

from keygist.config import TextSettings
from keygist.extraction.pool import Pool, score_sources
from keygist.extraction.scorer import Scorer
from keygist.extraction.selection import select
from keygist.runtime.loading import bundled
from keygist.search.guidance import Guidance, Request
from keygist.search.limits import Limit
from keygist.text.document import Document
from keygist.text.script import detect_language

_CHARS_A_TOKEN = {"en": 5.2, "zh": 1.0}


def condense(document: Document, guidance: Guidance, settings: TextSettings) -> Document:
    """All but the best sentences become blank lines, so that offsets still fit the original.

    A text that fits is returned itself.
    """
    language = detect_language(document.text)
    per_word = 1.6 if language == "zh" and settings.unit != "character" else 1.0
    chars = int(settings.window * _CHARS_A_TOKEN[language] * per_word)
    if len(document.text) <= chars:
        return document
    scorer = cast(Scorer, bundled("summarize", language))
    wishes = Guidance(guidance.focus, guidance.require)
    untitled = document._replace(title="")  # a generator is not to see the headline
    [source] = score_sources([Request(None, untitled, wishes)], scorer)
    if source is None:
        return document
    pool = Pool([source], wishes)
    parts, position = [], 0
    for pick in sorted(select(pool.salience, pool.budget(Limit("chars", chars)), pool.wishes)):
        text, [(start, end)], *_ = pool.excerpts[pick]
        skipped = text[position:start]
        parts += [skipped if skipped.isspace() else "\n" * len(skipped), text[start:end]]
        position = end
    return Document("".join(parts)) if parts else document
