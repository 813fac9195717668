"""Choosing a vocabulary from the counts of a corpus."""

from collections import Counter

from keygist.config import TextSettings
from keygist.features.vocabulary import SPECIALS, Vocabulary
from keygist.runtime.folder import BUNDLED, VOCABULARY, read_json
from keygist.text.script import fold
from keygist.training.corpus import Lexicon

_CAPITAL_SHARE = 0.6  # of its uses in mid-sentence, above which a word is taken for a name


def choose_vocabulary(lexicon: Lexicon, settings: TextSettings) -> Vocabulary:
    """The bundled English model settles the case of words that are seen only in uncased text."""
    english = _english()
    total = lexicon.in_sources + lexicon.in_targets
    frequent = [key for key, count in _ranked(total) if count >= settings.min_count]
    allowed = set(frequent)
    written = [key for key, _ in _ranked(lexicon.in_targets) if key in allowed]
    writable = [*SPECIALS, *written][: settings.vocabulary]
    size = max(settings.source_vocabulary, len(writable))
    keys = list(dict.fromkeys([*writable, *frequent]))[:size]

    spellings: dict[str, Counter[str]] = {}
    for spelling, count in lexicon.spellings.items():
        spellings.setdefault(fold(spelling), Counter())[spelling] = count
    capitals, unsure = {}, []
    for key in keys[len(SPECIALS) :]:
        if seen := spellings.get(key):
            capitalised = Counter({form: n for form, n in seen.items() if form != form.lower()})
            if capitalised.total() > _CAPITAL_SHARE * seen.total():
                capitals[key] = _ranked(capitalised)[0][0]
        elif english and key in english.capitals:
            capitals[key] = english.capitals[key]
        elif key.islower() and not (english and english.is_common(key)):
            unsure.append(key)
    return Vocabulary(keys, len(writable), capitals, unsure)


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    """Ties go by spelling, since the order of counting depends on the hash seed."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _english() -> Vocabulary | None:
    path = BUNDLED / "headline-en" / VOCABULARY
    return read_json(path, Vocabulary) if path.exists() else None  # absent while it is being made
