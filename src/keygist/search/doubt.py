"""The chance that a headline is false or broken, from its score and the way it was pieced together.

Most false headlines join true pieces. The weights are a logistic regression's, on model-labelled
dev outputs of the bundled models.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

from keygist.features.clauses import Clause, role_of
from keygist.search.draft import Draft
from keygist.search.writer import Writer
from keygist.text import grammar
from keygist.text.script import is_han
from keygist.text.stopwords import STOPWORDS
from keygist.text.words import Word, stem

Place = tuple[int, int]  # a clause, and a word of it

_BASE, _A_NAT = -2.8, 0.22
_WEIGHTS = {
    "lost denial": 3.5,
    "lost relation": 3.5,
    "added denial": 3.5,
    "lost condition": 2.5,
    "lost verb": 0.35,
    "lost hedge": 0.3,
    "lost subordinator": 0.45,
    "added word": 0.2,
    "long skip": 0.35,
    "splice": 0.8,
    "other sentence": 0.8,
    "clause begun late": 0.35,
    "waiting ending": 0.7,
    "broken ending": 0.5,
}
_NEAR = 4  # words between a relation and the name that it belongs to, at most
_SKIP = 3  # words passed over inside a clause, from which that is a risk


def doubt(draft: Draft, log_prob: float, writer: Writer, clauses: Sequence[Clause]) -> float:
    return 1 / (1 + math.exp(-_BASE - fault_odds(draft, writer, clauses) + _A_NAT * log_prob))


def fault_odds(draft: Draft, writer: Writer, clauses: Sequence[Clause]) -> float:
    """What a draft's signs add to the log-odds of a fault."""
    return sum(_WEIGHTS.get(sign, 0) for sign in signs(draft, writer, clauses))


def signs(draft: Draft, writer: Writer, clauses: Sequence[Clause]) -> Iterator[str]:
    """What was lost, joined and added in the making of a draft."""
    places = {w.start: (c, i) for c, each in enumerate(clauses) for i, w in enumerate(each.words)}
    here, parted, used = None, True, set()
    for key, word in _origins(draft, writer):
        if key in grammar.CLAUSE_ENDS:
            parted = True
        elif word is None:
            yield "added denial" if key in grammar.NEGATIONS or key in "不未没" else "added word"
        elif (there := places.get(word.start)) and there != here:
            yield from _join(clauses, here, there, parted)
            here, parted = there, False
            used.add(there[0])
    if any(_is_conditional(clauses, at, used) for at in used):
        yield "lost condition"
    if here:
        yield f"{clauses[here[0]].ending(here[1])} ending"


def root_of(key: str) -> str:
    """Equal for the forms of a word, and for `not` and `won't`."""
    return "not" if key in grammar.NEGATIONS else stem(key)


def _origins(draft: Draft, writer: Writer) -> Iterator[tuple[str, Word | None]]:
    """Each pause and each token of substance, with the source word that it is a form of."""
    tokens, steps = writer.passage.tokens, list(draft.lineage())[::-1]
    for step, position in zip(steps, writer.align(steps), strict=True):
        key = step.keys[-1]
        slight = not key[0].isalnum() or (key in STOPWORDS and not grammar.denies(key))
        if position is None and not slight:
            root = root_of(key)
            forms = (at for at, token in enumerate(tokens) if root_of(token.key) == root)
            position = max(forms, key=step.alignment.__getitem__, default=None)
        if not slight or key in grammar.CLAUSE_ENDS or (position is not None and is_han(key[0])):
            yield key, None if position is None else tokens[position].word


def _join(
    clauses: Sequence[Clause], here: Place | None, there: Place, parted: bool
) -> Iterator[str]:
    """Of going from one word to another. `parted`: with a mark between them."""
    words = clauses[there[0]].words
    onward = here is not None and here[0] == there[0] and here < there
    first = here[1] + 1 if here and onward else 0
    passed = words[first : there[1]]
    yield from (f"lost {role_of(word)}" for word in passed)
    yield from _entering(passed)
    if onward and len(passed) >= _SKIP:
        yield "long skip"
    if here and clauses[here[0]].sentence != clauses[there[0]].sentence:
        yield "other sentence"
    if here and parted and passed and not onward:
        yield "clause begun late"
    if here and not parted:
        left = clauses[here[0]].words
        rest = left[here[1] + 1 : there[1] if onward else None]
        yield from _leaving(left[here[1]], rest)
        if not onward:
            yield "splice"


def _is_conditional(clauses: Sequence[Clause], at: int, used: set[int]) -> bool:
    """Whether the clause just before this one in its sentence is left out, and sets a condition."""
    if not at or at - 1 in used or clauses[at - 1].sentence != clauses[at].sentence:
        return False
    return any(w.text in grammar.CONDITIONS and w.text != "only" for w in clauses[at - 1].words)


def _is_nominal(word: Word) -> bool:
    return role_of(word) in ("noun", "link") or word.text in ("former", "前", "原")


def _entering(passed: Sequence[Word]) -> Iterator[str]:
    """Taken from "the brother of X", `X` loses its head."""
    for at in reversed(range(max(1, len(passed) - _NEAR), len(passed))):
        link = passed[at].text
        if link in ("of", "for", "to") and passed[at - 1].text in grammar.RELATIONS:
            yield "lost relation"
        if link == "of" or not _is_nominal(passed[at]):
            return


def _leaving(word: Word, rest: Sequence[Word]) -> Iterator[str]:
    """So it does when it is taken from "X's brother"."""
    phrase = [each.text for each in takewhile(_is_nominal, rest[:_NEAR])]
    owns = "'s" in phrase or "的" in phrase or word.tag.startswith("nr")
    if owns and role_of(word) == "noun" and not grammar.RELATIONS.isdisjoint(phrase):
        yield "lost relation"
