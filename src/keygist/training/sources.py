"""A run's input files: which they are, and what a sample of them settles."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from keygist.config import ModelConfig, TextSettings, TrainingSettings
from keygist.features.tokenizer import Tokenizer
from keygist.io.files import STDIN, open_bytes
from keygist.io.paths import Source, source_paths
from keygist.io.reader import Reader
from keygist.runtime.condensing import condense
from keygist.search.guidance import Guidance
from keygist.text.script import Language, detect_language, fold
from keygist.text.stopwords import is_content
from keygist.text.words import iter_words, stem
from keygist.training.pairs import ExampleFile

_SAMPLE = 200  # rows
# Models lean on a text's opening, so a few more of the right words do not make up for losing it.
_CLEAR_GAIN = 1.15


@contextmanager
def rereadable(source: Source) -> Iterator[list[str]]:
    """Its paths. Training reads rows more than once, so a pipe is copied to a file."""
    paths = source_paths(source)
    with tempfile.TemporaryDirectory() as scratch:
        for index, path in enumerate(paths):
            if path == STDIN or Path(path).is_fifo() or Path(path).is_char_device():
                paths[index] = os.path.join(scratch, f"pipe-{index + 1}")
                with open_bytes(path) as pipe, open(paths[index], "wb") as copy:
                    shutil.copyfileobj(pipe, copy)
        yield paths


def language_of(source: Source, architecture: str, reader: Reader) -> Language:
    lenient = ModelConfig(architecture=architecture, training=TrainingSettings(skip_bad_rows=True))
    sample = islice(ExampleFile(source, lenient, reader), _SAMPLE)
    texts = (e.references[:1] if architecture != "dca" else [e.document.text] for e in sample)
    return detect_language(" ".join(text[:20] for own in texts for text in own))


def condensing_helps(dev: ExampleFile, settings: TextSettings) -> bool:
    """Whether it puts clearly more of the references' words in the window than the opening does."""
    tokenizer, held = Tokenizer("character" if settings.unit == "character" else "word"), [0, 0]
    for document, references, _ in islice(dev, _SAMPLE // 2):
        wanted = {stem(w.text) for w in iter_words(fold(references[0])) if is_content(w)}
        for side, version in enumerate((document, condense(document, Guidance(), settings))):
            window = islice(tokenizer.tokens(fold(version.text)), settings.window)
            held[side] += len(wanted.intersection(stem(token.word.text) for token in window))
    return held[1] > _CLEAR_GAIN * held[0]
