"""From a text and the user's guidance to a `Brief`."""

from keygist.config import ModelConfig
from keygist.features.passage import read_passage
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.search.brief import Brief
from keygist.search.draft import Draft, Rule
from keygist.search.fluency import NoDangling, NoRepeats, Punctuation
from keygist.search.grounding import Grounding
from keygist.search.guidance import Guidance
from keygist.search.phrases import Avoided, Required, make_phrase
from keygist.search.writer import Writer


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
        if not raw:
            rules = [
                Grounding(passage, vocabulary, subwords),
                NoRepeats(config.search.no_repeat, passage.folded),
                Punctuation(),
                *([NoDangling()] if guidance.limit else []),
            ]
        brief = Brief(writer, guidance.limit, bans, required, rules, config.text.max_output, raw)
        if not kept or brief.fits(brief.completed(Draft())):
            return brief
        kept = kept[:-1]
