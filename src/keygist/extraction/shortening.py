"""Plain shortenings of a passage: one stretch of one sentence, less its asides."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from operator import attrgetter
from typing import NamedTuple

from keygist.extraction.asides import find_asides
from keygist.features.clauses import Clause, Ending, is_verb, role_of
from keygist.features.passage import Passage
from keygist.text import grammar
from keygist.text.boilerplate import find_boilerplate, find_datelines
from keygist.text.sentences import Span
from keygist.text.stopwords import STOPWORDS
from keygist.text.words import MARK, Word

_ARTICLES = ("a", "an", "the")
_WITH_ARTICLE = frozenset("few handful lot number couple third quarter hundred dozen way".split())
_CONJUNCTIONS = frozenset("and but so yet 而 但 但是 并 且 并且 而且 也 还 则 却 然而 不过".split())
_BOUND = ("and", "that", "which", "who", "whose", "as", "by")  # to the noun before them
_BELIEFS = ("以为", "认为", "觉得", "看来")  # what follows is not the text's own claim
_PLACING = frozenset("put puts putting keep keeps kept keeping placed".split())  # jobs at risk
_QUOTES = frozenset("\"“”‘’'《》")
_NEVER_LAST = grammar.CLAUSE_ENDS | {"如下", "说"}
_LABEL_ENDS, _LABEL_WORDS = ("—", "–", "--", "-", ":"), 6  # as in `LONDON —`


class Stretch(NamedTuple):
    words: list[Word]
    ends: list[int]  # the counts of its first words that can stand alone


class _Item(NamedTuple):
    word: Word
    ending: Ending


def find_stretches(passage: Passage, clauses: Sequence[Clause], chinese: bool) -> Iterator[Stretch]:
    datelines = find_datelines(passage.folded[: passage.words[-1].end])
    for _, group in groupby(clauses, attrgetter("sentence")):
        sentence = list(group)
        span = sentence[0].words[0].start, sentence[-1].words[-1].end
        text = passage.folded[slice(*span)].replace("\n", " ")
        if span[0] < passage.length and not find_boilerplate(text, [(0, len(text))]):
            inner = (each for each in find_asides(text) if any(map(str.isalnum, text[each[1] :])))
            asides = [(span[0] + start, span[0] + end) for start, end in inner]
            items = _without(sentence, datelines + asides, passage.text)
            unread = passage.condensed and span[1] == passage.words[-1].end
            yield from _stretches(items, chinese, unread)


def _stretches(items: list[_Item], chinese: bool, unread: bool) -> Iterator[Stretch]:
    """Of one sentence. `unread`: the window may have cut it short."""
    words = [item.word for item in items]
    conditions = [at for at, word in enumerate(words) if word.text in grammar.CONDITIONS]
    bound = any(word.text in grammar.NEGATIONS or word.text in _PLACING for word in words)
    whole = max((at + 1 for at, word in enumerate(words) if word.tag != MARK), default=0)
    unread = unread and whole == len(words)

    def may_end(count: int) -> bool:
        """A condition holds for the whole sentence, and a negation or `put` for its clause."""
        if unread and count > whole - 2:
            return False
        return count >= whole if conditions else not bound or items[count - 1].ending != "trimmed"

    for start, main in (_chinese_starts if chinese else _english_starts)(words):
        if conditions and conditions[0] < start:
            break
        while start < len(words) and _is_superfluous_opening(words[start]):
            start += 1
        ends = filter(may_end, _ends(items, max(start, main), whole))
        yield Stretch(words[start:], [count - start for count in ends])


def _without(sentence: list[Clause], asides: list[Span], text: str) -> list[_Item]:
    """Its articles go too, as a headline's do, but for those of quotations, names and amounts."""
    items, quoted = list[_Item](), False
    for clause in sentence:
        for index, word in enumerate(clause.words):
            quoted ^= word.text in _QUOTES
            following = clause.words[index + 1 : index + 2]
            if word.text in _ARTICLES and following and not quoted:
                after = following[0].text
                plain = text[word.start].islower() or not items or items[-1].word.tag == MARK
                if plain and after not in _WITH_ARTICLE and after not in STOPWORDS:
                    continue
            if not any(a <= word.start < b for a, b in asides):
                items.append(_Item(word, clause.ending(index)))
            elif index and items and items[-1].ending == "trimmed":
                items[-1] = items[-1]._replace(ending=clause.ending(index))
    return items


def _is_superfluous_opening(word: Word) -> bool:
    return word.text in _CONJUNCTIONS or (word.tag == MARK and word.text not in _QUOTES | {"$"})


def _ends(items: Sequence[_Item], main: int, whole: int) -> Iterator[int]:
    """Counts of words after which every clause that was opened has had its verb."""
    has_verb = False
    for at, (word, ending) in enumerate(items[main:], main):
        after = items[at + 1].word.text if at + 1 < len(items) else "."
        if word.text in grammar.CLAUSE_OPENERS:
            has_verb = False
        trimmable = ending == "trimmed" and role_of(word) == "noun" and after not in _BOUND
        predicate = has_verb or at + 1 >= whole or word.tag[0] in "va"
        introduces = word.text in grammar.REPORTING and after in (",", ":")
        may_end = predicate and not introduces and word.text not in _NEVER_LAST
        if may_end and (ending == "whole" or trimmable):
            yield at + 1 + (after == "?")
        has_verb = has_verb or is_verb(word)


def _english_starts(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Where a shortening may begin, and where its main clause then does."""
    texts, main = [word.text for word in words], 0
    for at, word in enumerate(words[:_LABEL_WORDS]):
        if is_verb(word):
            break
        if word.text in _LABEL_ENDS and at + 1 < len(words) and word.end < words[at + 1].start:
            main = at + 1
    while main < len(words) and grammar.leads_in(texts[main]) and "," in texts[main:]:
        main = texts.index(",", main) + 1
        if not any(map(is_verb, takewhile(lambda word: word.text != ",", words[main:]))):
            return  # the comma may be the lead-in's own
    yield main if grammar.CONDITIONS.isdisjoint(texts[:main]) else 0, main
    for at in range(main + 2, len(words) - 2):
        reports = texts[at] == "that" and texts[at - 1] in ("announced", "revealed", "confirmed")
        if reports and not any(map(grammar.denies, texts[:at])):
            yield at + 1, at + 1


def _chinese_starts(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    for at in range(len(words)):
        if at > 1 and words[at - 2].text in _BELIEFS:
            return
        if not at or words[at - 1].text in grammar.CLAUSE_ENDS:
            yield at, at
