"""Choosing between a headline that a model is unsure of and a plain shortening of the source."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from keygist.extraction.shortening import Stretch, find_stretches
from keygist.features.clauses import find_clauses
from keygist.search.beam import Finished
from keygist.search.brief import Brief
from keygist.search.doubt import doubt, root_of
from keygist.search.draft import Draft
from keygist.search.protocol import Floats
from keygist.search.writer import Writer
from keygist.text.words import Word

_SAID = 0.2  # the share of a token's worth that comes from the model's own headline having it
_SLOPE = 0.8  # more doubt is needed by this much of the share of the merit that would be lost
_LONG = {False: 22, True: 36}  # tokens, in English and in Chinese, from which length counts against
_NO_SUBJECT = 0.85  # what is left of the merit of a stretch that leans on an earlier one
_PRONOUNS = frozenset("he she it they this these that its his her their".split())
_LEANING_TAGS = ("v", "d", "ad", "p", "r", "c")
# A paper's title is a phrase that is pieced together by nature, and no sentence can stand for it.
_ABSTRACT = re.compile(
    r"\b(?:this (?:paper|work|study)|we (?:propose|present|introduce|describe|show|investigate))\b"
    "|本文|^目的|结果表明|(?:研究|分析|探讨|介绍|提出|设计|建立|采用|阐述|论述)了"
)


def plainer(found: Finished, brief: Brief, salience: Floats, plain_from: float) -> Draft | None:
    """`salience` [n] is the model's chance that each source token belongs in the headline."""
    if _is_paper(brief):
        return None
    writer, passage = brief.writer, brief.writer.passage
    clauses = find_clauses(passage)
    spare = doubt(found.draft, found.log_prob, writer, clauses) - plain_from
    if spare <= 0 and not any(passage.focus):
        return None
    merits = _Merits(found.draft, writer, salience.tolist())
    if merits.misses_focus:
        spare = _SLOPE  # any shortening that has it is better
    elif spare <= 0:
        return None
    stretches = find_stretches(passage, clauses, writer.chinese)
    for merit, places in sorted((each for s in stretches for each in merits.of(s)), reverse=True):
        if _SLOPE * (1 - merit / merits.own) > spare:
            break
        draft = writer.extend_all(Draft(), [writer.source_ids[at] for at in places])
        if brief.fits(draft) and brief.accepts(draft) and not _opens_inside_quote(draft):
            return draft if draft.text != found.draft.text else None
    return None


def _opens_inside_quote(draft: Draft) -> bool:
    return any(
        draft.keys.count(closer) > draft.keys.count(opener) for opener, closer in ("“”", "《》")
    )


def _is_paper(brief: Brief) -> bool:
    if brief.style == "auto":
        return bool(_ABSTRACT.search(brief.writer.passage.read_text))
    return brief.style == "paper"


class _Merits:
    """A wording's merit is its expected F-measure against a headline as long as the model's."""

    def __init__(self, draft: Draft, writer: Writer, salience: Sequence[float]) -> None:
        passage, said = writer.passage, [root_of(key) for key in draft.keys if key[0].isalnum()]
        self._length, self._long = len(said), _LONG[writer.chinese]
        self._places: dict[Word, list[int]] = defaultdict(list)
        self._roots = [root_of(token.key) for token in passage.tokens]
        self._worths: dict[str, float] = defaultdict(float)
        for at, (token, root) in enumerate(zip(passage.tokens, self._roots, strict=True)):
            self._places[token.word].append(at)
            worth = _SAID * (root in said) + (1 - _SAID) * salience[at]
            self._worths[root] = max(self._worths[root], worth)
        focused = zip(self._roots, passage.focus, strict=True)
        self._focus = {root for root, focus in focused if focus}
        self._wanted = self._focus.intersection(said)
        self.misses_focus = bool(self._focus) and not self._wanted
        self.own = self._merit(said) or 1.0

    def of(self, stretch: Stretch) -> Iterator[tuple[float, list[int]]]:
        """For each of its ends that keeps the focus: the merit, and the source tokens."""
        for end in stretch.ends:
            places = [at for word in stretch.words[:end] for at in self._places[word]]
            roots = [root for at in places if (root := self._roots[at])[0].isalnum()]
            if roots and self._keeps_focus({self._roots[at] for at in places}):
                first = stretch.words[0]
                leans = first.text in _PRONOUNS or first.tag in _LEANING_TAGS
                share = min(1, self._long / len(roots)) ** 2 * (_NO_SUBJECT if leans else 1)
                yield share * self._merit(roots), places

    def _keeps_focus(self, roots: set[str]) -> bool:
        """All of it that the model's headline has, and some of it in any case."""
        return self._wanted <= roots and (not self._focus or not self._focus.isdisjoint(roots))

    def _merit(self, roots: Sequence[str]) -> float:
        hits = sum(self._worths[root] for root in dict.fromkeys(roots))
        return 2 * hits / max(1, len(roots) + self._length)
