"""Where a required phrase belongs: in its own sentence of the source, at that sentence's turn.

The model is given that sentence as far as the phrase, and writes on from there.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from keygist.pretrained.rules import ProseBrief
from keygist.search.draft import Draft
from keygist.text.markup import as_one_line
from keygist.text.script import fold
from keygist.text.sentences import split_sentences
from keygist.text.words import STRAIGHT_QUOTES, fold_phrase, phrase_pattern, plain_words

_CLAUSE = re.compile(r"[;:] |[；：，]|, (?:and |but )?| -- | — ")
_MENTIONS = 3  # of a phrase, that are tried
_LONG_LEAD = 200  # characters
_ECHO = 6  # words in a row, which show that a sentence has been said already


class Mention(NamedTuple):
    start: int  # of its sentence
    lead: str  # the sentence up to the phrase's end
    rest: str


def mentions(group: Sequence[str], brief: ProseBrief) -> list[Mention]:
    """The best first: early in the text, with a short way to it, and with more to say after it."""
    passage, found = brief.writer.passage, []
    folded = passage.folded.translate(STRAIGHT_QUOTES)
    phrases = (fold_phrase(phrase).translate(STRAIGHT_QUOTES) for phrase in group)
    pattern = re.compile("|".join(map(phrase_pattern, phrases)))
    for start, end in split_sentences(passage.text[: passage.length]):
        if match := pattern.search(folded, start, end):
            lead, rest = passage.text[start : match.end()], passage.text[match.end() : end]
            found.append(Mention(start, as_one_line(lead), rest))
    return sorted(found, key=lambda each: (not plain_words(each.rest), len(each.lead) > _LONG_LEAD))


def openings(
    found: Sequence[Mention], draft: Draft, fixed: Draft | None, brief: ProseBrief
) -> Iterator[Draft]:
    """Beginnings of `draft`, none shorter than `fixed`, each carried on to a mention.

    The best come first: with room for the rest of the sentence, repeating nothing, from the start
    of the sentence and not of a clause, at the right turn. The last sentence gives way to it.
    """
    writer = brief.writer
    ends = [Draft(), *reversed(writer.sentence_ends(draft))]
    spans = writer.render(draft)[1]
    if fixed:
        ends = [end for end in ends if len(end.keys) >= len(fixed.keys)] or [draft]

    def origin(end: Draft) -> int:
        """Where the sentence after `end` comes from."""
        stop = min(
            (len(e.text) for e in ends if len(e.keys) > len(end.keys)), default=len(draft.text)
        )
        own = (span for span in spans if span.end > len(end.text) + 1 and span.start < stop)
        longest = max(own, key=lambda span: span.end - span.start, default=None)
        return longest.source_end if longest else 0

    both = (True, False)
    for whole, fresh, clause, mention in product(both, both, (False, True), found[:_MENTIONS]):
        start, lead, rest = mention
        turn = next((i for i, end in enumerate(ends) if i and origin(end) > start), len(ends))
        for end, words in product(ends[: turn + 1][::-1], _clauses(lead) if clause else [lead]):
            if fresh == _runs(fold(words)).isdisjoint(_runs(end.text)):
                gap = " " if end.keys and not writer.chinese else ""
                opening = _followed(end, gap + words, brief)
                if opening and (not whole or _followed(opening, rest, brief)):
                    yield opening


def _runs(folded: str) -> set[tuple[str, ...]]:
    words = plain_words(folded)
    return {tuple(words[at : at + _ECHO]) for at in range(len(words) - _ECHO + 1)}


def _clauses(lead: str) -> list[str]:
    starts = [match.end() for match in _CLAUSE.finditer(lead) if match.end() < len(lead)]
    return [lead[start].upper() + lead[start + 1 :] for start in starts]


def _followed(draft: Draft, text: str, brief: ProseBrief) -> Draft | None:
    """None if that breaks the limit or a ban."""
    for token in brief.writer.ids(text):
        draft = brief.writer.extend(draft, token, draft.score)
    draft.needs = brief.required.needs(draft)
    return draft if brief.fits(draft) and all(ban.accepts(draft) for ban in brief.bans) else None
