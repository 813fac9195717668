"""From a text and the user's guidance to a `Brief`."""

from collections.abc import Sequence

from keygist.config import ModelConfig
from keygist.features.passage import Passage, read_passage
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.search.brief import Brief
from keygist.search.draft import Draft, Rule
from keygist.search.fluency import NoDangling, NoRepeats, Punctuation
from keygist.search.grounding import Grounding
from keygist.search.guidance import Guidance
from keygist.search.limits import Limit
from keygist.search.phrases import Avoided, Required, make_phrase
from keygist.search.writer import Writer
from keygist.text.script import fold
from keygist.text.words import count_words

_SHORT_TEXT = 16  # words


def make_brief(
    text: str,
    guidance: Guidance,
    config: ModelConfig,
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
    raw: bool = False,
) -> Brief:
    """Requirements that do not fit the limit together are dropped, the last first."""
    subwords = config.text.unit == "subword"
    bans = [Avoided(guidance.avoid, subwords)] if guidance.avoid else []
    kept = guidance.require
    while True:
        passage = read_passage(text, tokenizer, config.text.window, guidance.focus, kept)
        writer = Writer(passage, vocabulary)
        required = Required([[make_phrase(p, tokenizer, writer) for p in group] for group in kept])
        rules: list[Rule] = []
        limit = guidance.limit
        if not raw:
            if config.search.within_source and not passage.condensed:
                limit = _within_source(limit, passage, kept)
            rules = [
                Grounding(passage, vocabulary, subwords),
                NoRepeats(config.search.no_repeat, passage.folded),
                Punctuation(passage.folded),
                *([NoDangling(passage.words)] if limit or bans else []),
            ]
        brief = Brief(
            writer, limit, bans, required, rules, config.text.max_output, raw, guidance.style
        )
        if not kept or brief.fits(brief.completed(Draft())):
            return brief
        kept = kept[:-1]


def _within_source(
    limit: Limit | None, passage: Passage, require: Sequence[Sequence[str]]
) -> Limit | None:
    """A model that has only seen articles would pad a few words out to a headline's length."""
    if len(passage.words) > 2 * _SHORT_TEXT or count_words(passage.folded) > _SHORT_TEXT:
        return limit
    room = " ".join([*passage.folded[: passage.length].split(), *(fold(g[0]) for g in require)])
    if limit and limit.unit == "words":
        return Limit("words", min(limit.most, count_words(room)))
    if limit and limit.unit == "sentences":
        return limit
    return Limit("chars", min(limit.most, len(room)) if limit else len(room))
