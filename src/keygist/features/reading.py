"""A document to the passage that a generator reads, for each kind of input."""

import sys
from collections.abc import Sequence

from keygist.config import ModelConfig, TextSettings, job_of
from keygist.features.article import read_article
from keygist.features.passage import Passage, read_passage
from keygist.features.record import read_record
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.text.document import Document
from keygist.text.letters import hide_frame
from keygist.text.markup import hide_markup


def read_source(
    document: Document,
    config: ModelConfig,
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
    focus: Sequence[str] = (),
    require: Sequence[Sequence[str]] = (),
    avoid: Sequence[str] = (),
) -> Passage:
    job = job_of(config.architecture)
    if job == "describe":
        return read_record(document, tokenizer, config.text, vocabulary, focus, require, avoid)
    if job == "comment":
        return read_article(document, tokenizer, config, vocabulary, focus, require)
    if job == "translate":  # it was cut to the window already, and required phrases go on top
        return read_passage(document.text, tokenizer, sys.maxsize - 1, require=require)
    text = shown_text(document, config.text)
    return read_passage(text, tokenizer, config.text.window, focus, require)


def shown_text(document: Document, settings: TextSettings) -> str:
    """Of running text, in training and in decoding alike."""
    text = hide_markup(document.text)
    return text if settings.frame else hide_frame(text)
