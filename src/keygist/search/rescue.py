"""What to print when no hypothesis ends by itself: a shortened one, or the source's own words."""

from itertools import groupby
from typing import NamedTuple

from keygist.search.brief import Brief
from keygist.search.draft import Draft
from keygist.search.fluency import CLAUSE_MARKS
from keygist.text.stopwords import is_content
from keygist.text.tokens import CONTINUES, Token
from keygist.text.words import iter_words

_FALLBACK_TOKENS = 32  # a longer sentence is stopped at the next clause


class Outcome(NamedTuple):
    draft: Draft
    cut: bool = False
    fallback: bool = False


def shortened(overruns: list[Draft], brief: Brief) -> Outcome | None:
    """Back up from the limit to the end of a sentence; else of a clause; else of a word."""
    overruns = sorted(overruns, key=lambda draft: -draft.score / len(draft.keys))
    for level in range(3):
        for overrun in overruns:
            for draft in _endings(overrun, level, brief):
                if brief.fits(draft) and brief.accepts(draft):
                    return Outcome(draft, cut=level > 0)
    return None


def _endings(overrun: Draft, level: int, brief: Brief) -> list[Draft]:
    word_ends = {word.end for word in iter_words(overrun.text)}
    if level == 0:
        return [d for d in brief.writer.sentence_ends(overrun) if len(d.text) in word_ends]
    endings = []
    for longer in overrun.lineage():
        draft, following = longer.parent, longer.keys[-1]
        if draft and draft.keys and len(draft.text) in word_ends:
            at_clause = following in CLAUSE_MARKS and 2 * len(draft.text) >= len(overrun.text)
            if at_clause if level == 1 else not following.startswith(CONTINUES):
                endings.append(draft)
    return endings


def source_wording(brief: Brief) -> Outcome:
    """As much of one source sentence as fits, less avoided words, with the required phrases."""
    writer = brief.writer
    drafts, cut = [Draft()], False
    for _, group in groupby(_best_sentence(brief), key=lambda token: token.word):
        ids = writer.tokens.encode(token.key for token in group)
        draft = writer.extend_all(drafts[-1], ids)
        if len(draft.keys) > _FALLBACK_TOKENS and draft.keys[-1] in CLAUSE_MARKS:
            break
        if not brief.fits(brief.completed(draft)):
            cut = True
            break
        if all(ban.accepts(draft) for ban in brief.bans) and (drafts[1:] or draft.text.strip()):
            drafts.append(draft)
    whole = [brief.completed(draft) for draft in reversed(drafts)]
    lawful = [d for d in whole if brief.fits(d) and all(ban.accepts(d) for ban in brief.bans)]
    # The rules come in order of importance, and the last is given up first.
    for kept in range(len(brief.rules), -1, -1):
        for draft in lawful:
            if draft.keys and all(rule.accepts(draft) for rule in brief.rules[:kept]):
                return Outcome(draft, cut, fallback=True)
        if kept == 1:
            break
    return Outcome(lawful[-1] if lawful else Draft(), cut, fallback=True)


def _best_sentence(brief: Brief) -> list[Token]:
    """The first with the most keywords, of those long enough to be more than a dateline."""
    passage = brief.writer.passage
    sentences: list[list[tuple[Token, bool]]] = []
    for token, focused in zip(passage.tokens, passage.focus, strict=True):
        if token.start < passage.length:
            if token.start in passage.sentence_starts or not sentences:
                sentences.append([])
            sentences[-1].append((token, focused))

    def merit(sentence: list[tuple[Token, bool]]) -> tuple[int, bool]:
        keywords = {token.key for token, focused in sentence if focused}
        return len(keywords), sum(is_content(token.word) for token, _ in sentence) > 1

    return [token for token, _ in max(sentences, key=merit, default=[])]


def without_unknown(drafts: list[Draft], brief: Brief) -> list[Draft]:
    """With unknown tokens replaced where the guidance still holds then; each text once."""
    found: dict[str, Draft] = {}
    for draft in drafts:
        new = brief.writer.replace_unknown(draft)
        obeys = brief.fits(new) and brief.accepts(new) and all(map(brief.allows, new.lineage()))
        found.setdefault((new if obeys else draft).text, new if obeys else draft)
    return list(found.values())
