"""Mentions in raw text: the stretches that are names or aliases in the knowledge base."""

from collections.abc import Iterator

from keygist.features.knowledge import name_key
from keygist.features.mentions import MentionReader
from keygist.text.mentions import Mention
from keygist.text.stopwords import STOPWORDS
from keygist.text.words import MARK, SPACED, Word

_LONGEST = 12  # words


def find_mentions(reader: MentionReader) -> Iterator[Mention]:
    """The longest first. In English a name opens with a capital, unless the text has none.

    A word that ended a longer name, such as a surname, also gets that name's candidates.
    """
    text, words, uncased = reader.text, reader.words, reader.text.islower()
    longer: dict[str, Mention] = {}
    at = 0
    while at < len(words):
        word, size = words[at], 0
        if word.tag != MARK and (uncased or not text[word.start : word.end].islower()):
            size = _alias_length(words[at : at + _LONGEST], reader)
            mention = Mention(word.start, words[at + max(size, 1) - 1].end)
            if size > 1:
                yield mention
                if (last := words[at + size - 1]).tag == SPACED:
                    longer[last.text] = mention
            elif word.text in longer and _may_be_name(word, reader):
                names = [*reader.candidates(longer[word.text]), *reader.candidates(mention)]
                yield mention._replace(candidates=dict.fromkeys(names))
            elif size and _may_be_name(word, reader):
                yield mention
        at += max(size, 1)


def _alias_length(words: list[Word], reader: MentionReader) -> int:
    """Of the longest alias that these words open with, on one line; or 0."""
    for size in range(len(words), 0, -1):
        last = words[size - 1]
        known = last.text != "." and name_key(words[:size]) in reader.base.aliases
        if known and "\n" not in reader.text[words[0].start : last.end]:
            return size
    return 0


def _may_be_name(word: Word, reader: MentionReader) -> bool:
    """Alone, a common word is none, unless training had it linked."""
    if len(word.text) == 1 or word.text.isdigit() or word.text in STOPWORDS:
        return (
            len(word.text) > 1
            and reader.text[word.start : word.end].isupper()
            and _met(word, reader)
        )
    return _met(word, reader) or not reader.vocabulary.is_common(word.text)


def _met(word: Word, reader: MentionReader) -> bool:
    return name_key([word]) in reader.base.history
