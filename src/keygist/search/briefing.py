"""From a document and the user's guidance to a `Brief`."""

from collections.abc import Sequence

from keygist.config import ModelConfig, job_of
from keygist.features.passage import Passage
from keygist.features.reading import read_source
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.search.brief import Brief
from keygist.search.draft import Draft, Rule
from keygist.search.fluency import NoDangling, NoRepeats, NoRunOn, Punctuation
from keygist.search.grounding import Grounding
from keygist.search.guidance import Guidance
from keygist.search.limits import SENTENCE_ENDS, Limit
from keygist.search.phrases import Avoided, Required, make_phrase
from keygist.search.record_writer import RecordWriter
from keygist.search.translation_writer import TranslationWriter
from keygist.search.values import NoSkips
from keygist.search.writer import Writer
from keygist.text.document import Document
from keygist.text.script import fold
from keygist.text.words import count_words

_SHORT_TEXT = 16  # words
_COMMONEST = 16  # tokens, since ids go by frequency
# These write in the model's language, whatever the source's.
_WRITERS: dict[str, type[Writer]] = {"describe": RecordWriter, "translate": TranslationWriter}


def make_brief(
    document: Document,
    guidance: Guidance,
    config: ModelConfig,
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
    raw: bool = False,
) -> Brief:
    """Requirements that do not fit the limit together are dropped, the last first."""
    subwords, job = config.text.unit == "subword", job_of(config.architecture)
    bans = [Avoided(guidance.avoid, subwords)] if guidance.avoid else []
    kept = guidance.require
    while True:
        passage = read_source(
            document, config, vocabulary, tokenizer, guidance.focus, kept, guidance.avoid
        )
        if job in _WRITERS:
            writer = _WRITERS[job](passage, vocabulary, config.language)
        else:
            writer = Writer(passage, vocabulary)
        required = Required([[make_phrase(p, tokenizer, writer) for p in group] for group in kept])
        rules: list[Rule] = []
        limit = guidance.limit
        if not raw:
            if config.search.within_source and not passage.condensed:
                limit = _within_source(limit, passage, kept)
            rules = _rules(passage, config, vocabulary, pressed=bool(limit or bans))
        # Pressed by a limit, a model that writes full stops would sooner stop without one.
        stops = not SENTENCE_ENDS.isdisjoint(vocabulary.keys[:_COMMONEST])
        whole = job == "describe" and limit is not None and stops
        most = config.text.max_output
        if job == "translate":
            most = min(most, 3 * len(passage.tokens) + 10)
        brief = Brief(writer, limit, bans, required, rules, most, raw, guidance.style, whole)
        if not kept or brief.fits(brief.completed(Draft())):
            return brief
        kept = kept[:-1]


def _rules(
    passage: Passage, config: ModelConfig, vocabulary: Vocabulary, pressed: bool
) -> list[Rule]:
    """The most important first. `pressed`: by a limit or a ban."""
    job, size = job_of(config.architecture), config.search.no_repeat
    rules: list[Rule] = []
    if job == "translate":
        return [NoRepeats(size, passage.folded, prose=True)]
    if job != "comment":
        rules.append(Grounding(passage, vocabulary, config.text.unit == "subword"))
    if job == "describe":
        rules += [NoSkips(passage), NoRepeats(size, passage.read_text, prose=True)]
    else:
        rules.append(NoRepeats(size, passage.folded))
    if (
        job == "headline"
        and "\n" in passage.folded
        and passage.tokens
        and (run_on := NoRunOn(passage)).pairs
    ):
        rules.append(run_on)
    return [*rules, Punctuation(passage.folded), *([NoDangling(passage.words)] if pressed else [])]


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
