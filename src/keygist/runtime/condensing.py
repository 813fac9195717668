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
    """A text that fits is returned itself."""
    language = detect_language(document.text)
    per_word = 1.6 if language == "zh" and settings.unit != "character" else 1.0
    chars = int(settings.window * _CHARS_A_TOKEN[language] * per_word)
    pool = sentence_pool(document, guidance) if len(document.text) > chars else None
    text = best_sentences(pool, chars) if pool else ""
    return Document(text) if text else document


def sentence_pool(document: Document, guidance: Guidance) -> Pool | None:
    """None for a text without sentences."""
    scorer = cast(Scorer, bundled("summarize", detect_language(document.text)))
    wishes = Guidance(guidance.focus, guidance.require)
    untitled = document._replace(title="")  # a generator is not to see the headline
    [source] = score_sources([Request(None, untitled, wishes)], scorer)
    return Pool([source], wishes) if source else None


def best_sentences(pool: Pool, chars: int) -> str:
    """All the others become blank lines, so that offsets still fit the original."""
    parts, position = [], 0
    for pick in sorted(select(pool.salience, pool.budget(Limit("chars", chars)), pool.wishes)):
        text, [(start, end)], *_ = pool.excerpts[pick]
        skipped = text[position:start]
        parts += [skipped if skipped.isspace() else "\n" * len(skipped), text[start:end]]
        position = end
    return "".join(parts)
