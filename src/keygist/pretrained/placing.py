"""Where a required phrase belongs: in its own sentence of the source, at that sentence's turn.

The model is given that sentence as far as the phrase, and writes on from there.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from keygist.pretrained.rules import ProseBrief
from keygist.search.draft import Draft
from keygist.text.markup import HIDDEN
from keygist.text.script import fold
from keygist.text.sentences import split_sentences
from keygist.text.words import STRAIGHT_QUOTES, fold_phrase, phrase_pattern, plain_words

_CLAUSE = re.compile(r"[;:] |[；：，]|, (?:and |but )?| -- | — ")
_LONG_LEAD = 200  # characters
_ECHO = 6  # words in a row, which show that a sentence has been said already


class Mention(NamedTuple):
    start: int  # of its sentence
    lead: str  # the sentence up to the phrase's end
    last: bool  # whether the phrase ends the sentence


def mentions(group: Sequence[str], brief: ProseBrief) -> list[Mention]:
    """The best first: early in the text, with a short way to it, and with more to say after it."""
    passage, found = brief.writer.passage, []
    folded = passage.folded.translate(STRAIGHT_QUOTES)
    phrases = (fold_phrase(phrase).translate(STRAIGHT_QUOTES) for phrase in group)
    pattern = re.compile("|".join(map(phrase_pattern, phrases)))
    for start, end in split_sentences(passage.text[: passage.length]):
        if match := pattern.search(folded, start, end):
            lead = " ".join(passage.text[start : match.end()].replace(HIDDEN, "").split())
            found.append(Mention(start, lead, not any(map(str.isalnum, folded[match.end() : end]))))
    return sorted(found, key=lambda each: (each.last, len(each.lead) > _LONG_LEAD))


def openings(
    found: Sequence[Mention], draft: Draft, fixed: Draft | None, brief: ProseBrief
) -> Iterator[Draft]:
    """Beginnings of `draft`, none shorter than `fixed`, each carried on to a mention.

    The best come first: one that repeats nothing, a whole sentence before a clause, and the right
    turn in the source's order. The last sentence always gives way, to keep the length.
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

    for fresh, clause, (start, lead, _) in product((True, False), (False, True), found[:3]):
        turn = next((i for i, end in enumerate(ends) if i and origin(end) > start), len(ends))
        for end, words in product(ends[: turn + 1][::-1], _clauses(lead) if clause else [lead]):
            gap = " " if end.keys and not writer.chinese else ""
            if fresh == _runs(fold(words)).isdisjoint(_runs(end.text)):
                yield from _followed(end, writer.ids(gap + words), brief)


def _runs(folded: str) -> set[tuple[str, ...]]:
    words = plain_words(folded)
    return {tuple(words[at : at + _ECHO]) for at in range(len(words) - _ECHO + 1)}


def _clauses(lead: str) -> list[str]:
    starts = [match.end() for match in _CLAUSE.finditer(lead) if match.end() < len(lead)]
    return [lead[start].upper() + lead[start + 1 :] for start in starts]


def _followed(draft: Draft, tokens: list[int], brief: ProseBrief) -> Iterator[Draft]:
    """The longer draft, if it is within the limit and the bans."""
    for token in tokens:
        draft = brief.writer.extend(draft, token, draft.score)
    if brief.fits(draft) and all(ban.accepts(draft) for ban in brief.bans):
        yield draft
