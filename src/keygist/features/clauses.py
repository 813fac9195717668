"""A passage's clauses, as far as marks, tags and function words show them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from keygist.features.passage import Passage
from keygist.text import grammar
from keygist.text.stopwords import DANGLING, STOPWORDS
from keygist.text.words import MARK, SPACED, Word

Role = Literal["denial", "hedge", "subordinator", "verb", "noun", "link", "other"]
Ending = Literal["whole", "waiting", "trimmed", "broken"]

_CLOSERS = frozenset("”’\"')》")
_NOUN_TAGS = ("n", "j", "vn", "b", "l")


class Clause(NamedTuple):
    words: list[Word]  # with the mark that ends it, and without what is in brackets
    sentence: int
    waits: bool  # for the next clause of its sentence

    def ending(self, index: int) -> Ending:
        """What is left of the clause if it stops after this word."""
        following = (word.text for word in self.words[index + 1 :] if word.text not in _CLOSERS)
        if (after := next(following, ".")) in grammar.CLAUSE_ENDS:
            return "waiting" if self.waits else "whole"
        if after not in grammar.ADJUNCTS or self.words[index].text in DANGLING:
            return "broken"
        for word in reversed(self.words[: index + 1]):
            if word.text in grammar.CLAUSE_OPENERS:
                return "broken"
            if is_verb(word):
                break
        return "trimmed"


def find_clauses(passage: Passage) -> list[Clause]:
    clauses = []
    for sentence, words, last in _runs(passage):
        text = passage.folded[words[0].start : words[-1].start]
        clauses.append(Clause(words, sentence, not last and grammar.waits(text)))
    return clauses


def _runs(passage: Passage) -> Iterator[tuple[int, list[Word], bool]]:
    """A sentence's number, a clause's words, and whether it is that sentence's last."""
    sentence, depth, words = 0, 0, list[Word]()
    for word in passage.words:
        opens = word.start in passage.sentence_starts
        if words and (opens or words[-1].text in grammar.CLAUSE_ENDS):
            yield sentence, words, opens
            sentence, words = sentence + opens, []
        depth = depth * (not opens) + (word.text in ("(", "["))
        if not depth:
            words.append(word)
        elif word.text in (")", "]"):
            depth -= 1
    if words:
        yield sentence, words, True


def is_verb(word: Word) -> bool:
    if word.tag != SPACED:
        return word.tag == "v" or word.text == "为"
    return word.text in grammar.AUXILIARIES or grammar.is_english_verb(word.text)


def role_of(word: Word) -> Role:
    return _role(word.text, word.tag)


@lru_cache(maxsize=1 << 14)
def _role(word: str, tag: str) -> Role:
    if tag == MARK or word in grammar.REPORTING:
        return "other"
    if grammar.denies(word):
        return "denial"
    if word in grammar.HEDGES:
        return "hedge"
    if word in grammar.SUBORDINATORS:
        return "subordinator"
    if word in ("'s", "of", "the", "的"):
        return "link"
    if word in STOPWORDS or word in grammar.ADJUNCTS:
        return "other"
    if tag == "v" or grammar.is_english_verb(word):
        return "verb"
    return "noun" if tag.startswith(_NOUN_TAGS) or (tag == SPACED and word >= "a") else "other"
