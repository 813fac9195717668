"""Records and articles as arrays: a first pass chooses the vocabulary, and a second encodes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from keygist.config import ModelConfig, job_of
from keygist.features.article import article_passage
from keygist.features.batch import Arrays
from keygist.features.passage import Passage
from keygist.features.reading import read_source
from keygist.features.record import record_fields
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import END, ExtendedVocabulary
from keygist.runtime.folder import Blueprint
from keygist.text.script import fold
from keygist.text.tokens import Token
from keygist.training.corpus import Lexicon
from keygist.training.mentions import FieldCounts, mention_arrays, mention_levels
from keygist.training.pairs import Example


def count_tokens(
    examples: Iterable[Example], config: ModelConfig, tokenizer: Tokenizer
) -> tuple[Lexicon, dict[str, int]]:
    """The lexicon, and the vocabulary's `fields`."""
    lexicon, counts = Lexicon(), FieldCounts(Counter(), {})
    for document, references, _ in examples:
        targets = [_target(reference, config, tokenizer) for reference in references]
        if job_of(config.architecture) == "describe":
            fields = record_fields(document, fold(document.text), tokenizer, config.text)
            counts.add(fields, [mention_levels(fields, target) for target in targets])
            source = [token for field in fields for token in field.tokens]
        else:
            passage = article_passage(document, tokenizer, config)
            lexicon.count_spellings(passage.text, source := passage.tokens)
        lexicon.count(source, list(chain(*targets)))
        for reference, target in zip(references, targets, strict=True):
            lexicon.count_spellings(reference, target)
    return lexicon, counts.usual_levels(config.text.field_count)


def encode_examples(examples: Iterable[Example], blueprint: Blueprint) -> Iterator[Arrays]:
    """A source with its targets, end to end in `target`. A record is marked with what one text
    tells of it, so it comes once for each text.
    """
    config, vocabulary, tokenizer = blueprint
    for document, references, _ in examples:
        passage = read_source(document, *blueprint)
        if not passage.has_words:
            continue
        targets = [_target(reference, config, tokenizer) for reference in references]
        if job_of(config.architecture) == "describe":
            fields = record_fields(document, passage.folded, tokenizer, config.text)
            for target in targets:
                told = mention_arrays(passage, fields, target)
                yield _encoded(passage, [target], ExtendedVocabulary(vocabulary)) | told
        else:
            yield _encoded(passage, targets, ExtendedVocabulary(vocabulary))


def _target(reference: str, config: ModelConfig, tokenizer: Tokenizer) -> list[Token]:
    return list(islice(tokenizer.tokens(fold(reference)), config.text.max_output))


def _encoded(passage: Passage, targets: list[list[Token]], ids: ExtendedVocabulary) -> Arrays:
    source = ids.encode(token.key for token in passage.tokens)
    written = [[*ids.encode(token.key for token in target), END] for target in targets]
    return passage.structure | {
        "source": np.array(source),
        "target": np.concatenate(written),
        "lengths": np.array(list(map(len, written))),
    }
