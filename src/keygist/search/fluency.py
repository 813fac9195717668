"""Rules against loops, stray punctuation and unfinished endings."""

from collections.abc import Sequence
from itertools import pairwise

from keygist.features.passage import Passage
from keygist.search.draft import Draft, Rule
from keygist.search.limits import SENTENCE_ENDS
from keygist.text.script import is_han
from keygist.text.stopwords import DANGLING, STOPWORDS
from keygist.text.tokens import CLOSING, CONTINUES, OPENING, PAUSE
from keygist.text.words import Word, is_listed, iter_words

CLAUSE_MARKS = frozenset([*",;:、–—-", "--", "——", PAUSE])
_LEADING_TAGS = ("d", "ad", "p", "c")  # Chinese adverbs, prepositions and conjunctions
_LABEL_MARKS = ("[", "【")
_OPENER = dict(zip(CLOSING, OPENING, strict=True))
_CANNOT_OPEN = CLAUSE_MARKS | SENTENCE_ENDS | {*CLOSING, "'s", "%"}


class NoRepeats(Rule):
    """No n-gram twice; and no stutter, or repeated content word, beyond what the source has."""

    def __init__(self, size: int, source: str, prose: bool = False) -> None:
        """`prose`, several sentences on one subject, may repeat a word or a name a little."""
        self._size, self._source, self._spare = size, source, 3 * prose

    def allows(self, draft: Draft) -> bool:
        keys, size = draft.keys, self._size
        last = keys[-1]
        if (uses := keys.count(last)) == 1:
            return True
        if (
            len(last) > 2
            and last.isalpha()
            and last not in STOPWORDS
            and uses > self._source.count(last) + self._spare
        ):
            return False
        for width in (1, 2):
            if keys[-width:] == keys[-2 * width : -width]:
                doubled = keys[-2 * width :]
                if "".join(doubled) not in self._source and " ".join(doubled) not in self._source:
                    return False
        tail, end = keys[-size:], 0
        for _ in range(uses - 1):  # an earlier n-gram could only end where this token was used
            end = keys.index(last, end) + 1
            if end >= size and keys[end - size : end] == tail:
                return bool(self._spare) and draft.text[-len("".join(tail)) :] in self._source
        return True


class Punctuation(Rule):
    """Brackets and quotes pair up, and separators stand only between words."""

    def __init__(self, source: str) -> None:
        self._source = source

    def allows(self, draft: Draft) -> bool:
        keys = draft.keys
        last = keys[-1]
        if last in _LABEL_MARKS:  # training headlines carry their sites' labels: [社会], 【视频】
            return last in self._source
        if last not in _CANNOT_OPEN:
            return len(keys) > 1 or not last.startswith(CONTINUES)
        if len(keys) == 1:
            return last == "-"
        if keys[-2] in OPENING or (keys[-2] in CLAUSE_MARKS and last not in CLOSING):
            return False
        # A closing single quote is also the apostrophe of `farmers’`.
        return last not in _OPENER or last == "’" or keys.count(_OPENER[last]) >= keys.count(last)

    def accepts(self, draft: Draft) -> bool:
        keys = draft.keys
        closed = all(keys.count(opener) <= keys.count(closer) for closer, opener in _OPENER.items())
        return closed and keys[-1] not in CLAUSE_MARKS and any(map(str.isalnum, draft.text))


class NoRunOn(Rule):
    """A model sees no line breaks, so it would copy from a heading straight into the text below."""

    def __init__(self, passage: Passage) -> None:
        across, inside = set[tuple[str, str]](), set[tuple[str, str]]()
        for left, right in pairwise(passage.tokens):
            opens = right.start in passage.sentence_starts and right.start < passage.length
            bare = left.key[-1].isalnum() and right.key[0].isalnum()
            (across if opens and bare else inside).add((left.key, right.key))
        self.pairs = across - inside

    def allows(self, draft: Draft) -> bool:
        return draft.keys[-2:] not in self.pairs


class NoDangling(Rule):
    """Pressed by a limit or a ban, a model may stop on `of` or 正式, or halfway through 通车."""

    def __init__(self, source: Sequence[Word]) -> None:
        self._source = source

    def accepts(self, draft: Draft) -> bool:
        *_, last = iter_words(draft.text.strip() or ".")
        if last.text in DANGLING or last.text == "$" or last.tag in _LEADING_TAGS:
            return False
        if not is_han(last.text[0]) or any(word.text == last.text for word in self._source):
            return True
        if len(last.text) > 1 and is_listed(last.text):
            return True
        # It is no word itself: does it end on the beginning of one of the source's?
        stubs = (word.text[:cut] for word in self._source for cut in range(1, len(word.text)))
        return not last.text.endswith(tuple(stubs))
