"""The part of a document that a model reads, and where the user's keywords are in it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from operator import attrgetter

from keygist.features.batch import Arrays
from keygist.features.source import sentence_starts
from keygist.features.tokenizer import Tokenizer
from keygist.text.script import fold, is_letter
from keygist.text.sentences import Span, split_sentences
from keygist.text.stopwords import STOPWORDS
from keygist.text.tokens import Token
from keygist.text.words import MARK, SPACED, Word, fold_phrase, iter_words, phrase_pattern, stem

_START = attrgetter("start")
_REACH = 600  # characters searched on each side of a keyword for its sentence's ends


@dataclass(frozen=True)
class Passage:
    text: str  # the document, then any required phrases that it lacks
    folded: str
    length: int  # of the document alone
    tokens: list[Token]
    focus: list[bool]  # for each token
    condensed: bool
    structure: Arrays = field(default_factory=dict)  # of a record or a graph
    labels: str = ""  # folded: the names of a record's fields

    @cached_property
    def words(self) -> list[Word]:
        return [token.word for token in self.tokens if token.start == token.word.start]

    @cached_property
    def read_text(self) -> str:
        """The folded text of the words read, with a line break wherever some were passed over."""
        pieces, end = [], 0
        for word in self.words:
            gap = self.folded[end : word.start]
            pieces += [gap if gap in ("", " ") else "\n", word.text]
            end = word.end
        return "".join(pieces)

    @cached_property
    def sentence_starts(self) -> frozenset[int]:
        return frozenset(sentence_starts(self.text, self.tokens))

    @property
    def first_word(self) -> Word | None:
        return next((w for w in self.words if w.start < self.length and w.tag != MARK), None)

    @property
    def has_words(self) -> bool:
        return self.first_word is not None


def read_passage(
    text: str,
    tokenizer: Tokenizer,
    window: int,
    focus: Sequence[str] = (),
    require: Sequence[Sequence[str]] = (),
) -> Passage:
    """The opening, and of a long text also the sentences that hold the keywords."""
    length = len(text)
    text, folded, patterns = seek_phrases(text, focus, require)
    opening = list(islice(tokenizer.tokens(folded), window + 1))
    tokens, condensed = opening, False
    if len(opening) > window:
        mentions = [match.span() for pattern in patterns if (match := pattern.search(folded))]
        tokens = _fit(text, folded, tokenizer, opening, mentions)
        read, present = (bisect_left(found, length, key=_START) for found in (tokens, opening))
        condensed = read < present
    return Passage(text, folded, length, tokens, mark_tokens(folded, tokens, patterns), condensed)


def seek_phrases(
    text: str, focus: Sequence[str], require: Sequence[Sequence[str]]
) -> tuple[str, str, list[re.Pattern[str]]]:
    """The text, its folded form, and patterns that find the user's phrases in that.

    A required phrase that the text lacks is added at its end, so that a model can copy it.
    """
    folded = fold(text)
    patterns = [pattern for phrase in focus for pattern in _focus_patterns(phrase, folded)]
    for group in require:
        members = [re.compile(phrase_pattern(fold_phrase(phrase))) for phrase in group]
        member = next((each for each in members if each.search(folded)), None)
        if not member:
            addition = "\n\n" + " ".join(group[0].split())
            text, folded = text + addition, folded + fold(addition)
        patterns.append(member or members[0])
    return text, folded, patterns


def _focus_patterns(phrase: str, folded: str) -> list[re.Pattern[str]]:
    """The phrase if the text has it, or else those of its words that it has, in any inflection."""
    phrase = fold_phrase(phrase)
    if (whole := re.compile(phrase_pattern(phrase))).search(folded):
        return [whole]
    patterns = []
    for word in iter_words(phrase):
        if word.tag == MARK or word.text in STOPWORDS:
            continue
        forms = {word.text}
        if word.tag == SPACED:
            root = stem(word.text)
            near = set(re.findall(rf"\b{re.escape(root.rstrip('ie') or root)}\w*", folded))
            forms |= {form for form in near if stem(form) == root}
        elif len(word.text) == 1:
            continue
        patterns.append(re.compile("|".join(map(phrase_pattern, sorted(forms)))))
    return patterns


def _fit(
    text: str, folded: str, tokenizer: Tokenizer, opening: list[Token], mentions: list[Span]
) -> list[Token]:
    """`opening` has one token more than the window holds."""
    window = len(opening) - 1
    chosen: dict[int, Token] = {}
    if any(end > opening[-1].word.start for _, end in mentions):
        share = max(1, window * 2 // 3 // len(mentions))
        for mention in mentions[:window]:
            for token in _sentence_round(text, folded, tokenizer, mention, share):
                chosen[token.start] = token
    if not chosen:
        return opening[: bisect_left(opening, opening[-1].word.start, key=_START) or window]
    for token in opening:
        if len(chosen) < window:
            chosen.setdefault(token.start, token)
    tokens = [chosen[start] for start in sorted(chosen)][:window]
    pieces = {(token.word, token.start) for token in tokens} | {(t.word, t.end) for t in tokens}
    whole = [t for t in tokens if {(t.word, t.word.start), (t.word, t.word.end)} <= pieces]
    return whole or tokens


def _sentence_round(
    text: str, folded: str, tokenizer: Tokenizer, mention: Span, share: int
) -> list[Token]:
    """The tokens of the mention's sentence; of a long one, the `share` nearest the mention."""
    offset = max(0, mention[0] - _REACH)
    while offset < mention[0] and offset and is_letter(folded[offset - 1]):
        offset += 1
    spans = [
        (offset + a, offset + b) for a, b in split_sentences(text[offset : mention[1] + _REACH])
    ]
    start = max((a for a, _ in spans if a <= mention[0]), default=mention[0])
    end = min((b for _, b in spans if b >= mention[1]), default=mention[1])
    tokens = list(tokenizer.tokens(folded, start, end))
    inside = [
        i for i, token in enumerate(tokens) if token.end > mention[0] and token.start < mention[1]
    ]
    if not inside:
        return []
    spare = max(0, share - len(inside))
    first = max(0, min(inside[0] - spare // 2, len(tokens) - spare - len(inside)))
    return tokens[first : first + spare + len(inside)]


def mark_tokens(folded: str, tokens: list[Token], patterns: list[re.Pattern[str]]) -> list[bool]:
    """Whether each token, of some in the text's order, is in a match."""
    marks = [False] * len(tokens)
    ends = [token.end for token in tokens]
    for pattern in patterns if tokens else ():
        for match in pattern.finditer(folded, tokens[0].word.start, ends[-1] + 1):
            index = bisect_left(ends, match.start() + 1)
            while index < len(tokens) and tokens[index].start < match.end():
                marks[index] = True
                index += 1
    return marks
