"""Tokens to text: spaces while searching, and at the end the source's own spelling and spans."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from keygist.features.passage import Passage
from keygist.features.vocabulary import UNKNOWN, ExtendedVocabulary, Vocabulary
from keygist.result import Span
from keygist.search.draft import Draft
from keygist.search.limits import SENTENCE_ENDS
from keygist.text.script import Language, detect_language, fold, is_traditional, to_traditional
from keygist.text.stopwords import is_content
from keygist.text.tokens import CONTINUES, PAUSE, Token, gap_between
from keygist.text.words import MARK, SPACED, stem

FULL_WIDTH = str.maketrans(",:;!?()", "，：；！？（）")
_BEFORE_CAPITAL = SENTENCE_ENDS | {"“", "‘"}  # a quotation or a title keeps its own
_CASE_SAMPLE = 2000  # characters that show whether a source is all in one case
_ATTENDED = 0.2  # below this, a lone function word is taken as generated rather than copied
_usual_gap = lru_cache(maxsize=1 << 16)(gap_between)


class Writer:
    def __init__(
        self, passage: Passage, vocabulary: Vocabulary, language: Language | None = None
    ) -> None:
        """The output's `language` is by default the source's."""
        self.passage, self._vocabulary = passage, vocabulary
        self.tokens = ExtendedVocabulary(vocabulary)
        self.source_ids = self.tokens.encode(token.key for token in passage.tokens)
        self.chinese = (language or detect_language(passage.text)) == "zh"
        self._gaps: dict[tuple[str, str], str] = {}
        self.learn_gaps(passage.folded, passage.tokens)

    def learn_gaps(self, folded: str, tokens: Sequence[Token]) -> None:
        """Space these tokens as `folded` does, wherever they come in the same order."""
        self._gaps |= {
            (left.key, right.key): gap
            for right, left in pairwise(reversed(tokens))
            if (gap := folded[left.end : right.start]) in ("", " ")
        }

    def extend(self, draft: Draft, token: int, score: float = 0.0) -> Draft:
        key, keys = self.tokens.key(token), draft.keys
        pair = (keys[-1] if keys else "", key)
        gap = self._gaps.get(pair)
        if gap is None:
            gap = self._gaps[pair] = _usual_gap(*pair, self.chinese)
        text = f"{draft.text}{gap}{key.removeprefix(CONTINUES)}"
        return Draft(draft, token, (*keys, key), text, score)

    def extend_all(self, draft: Draft, tokens: Sequence[int]) -> Draft:
        for token in tokens:
            draft = self.extend(draft, token)
        return draft

    def sentence_ends(self, draft: Draft) -> list[Draft]:
        """The draft's shorter beginnings that are whole sentences, the longest first."""
        return [
            longer.parent
            for longer in draft.lineage()
            if longer.parent and longer.parent.keys
            if not SENTENCE_ENDS.isdisjoint(longer.keys[-2:])
        ]

    def replace_unknown(self, draft: Draft) -> Draft:
        """Each unknown token becomes the source token that was most attended to in writing it."""
        replaced = Draft()
        for step in reversed(list(draft.lineage())):
            unknown = step.token == UNKNOWN
            token = self.source_ids[step.alignment.argmax()] if unknown else step.token
            replaced = self.extend(replaced, token, step.score)
            replaced.alignment = step.alignment
        return replaced

    def render(self, draft: Draft) -> tuple[str, list[Span]]:
        """The output, as long as `draft.text`, and where its pieces are in the source."""
        passage, text = self.passage, draft.text
        if self.chinese:
            text = text.translate(FULL_WIDTH)
        if is_traditional(passage.text):
            text = to_traditional(text)
        output = list(text)
        drafts = list(draft.lineage())[::-1]
        spans: list[Span] = []
        for step, position in zip(drafts, self.align(drafts), strict=True):
            key, end = step.keys[-1], len(step.text)
            start = end - len(key.removeprefix(CONTINUES))
            if position is None:
                usual = self._vocabulary.capitals.get(key, "")
                if len(usual) == end - start and not self._inflects_common_word(key):
                    output[start:end] = usual
            elif key != PAUSE:
                token = passage.tokens[position]
                opens = start == 0 or step.keys[-2] in _BEFORE_CAPITAL
                output[start:end] = self._spell(position, opens)
                if token.end <= passage.length:
                    add_span(spans, Span(start, end, token.start, token.end), text, passage.text)
        return self._capitalise("".join(output), draft), spans

    def align(self, drafts: list[Draft]) -> list[int | None]:
        """Each token's source position: the longest copied runs, then the most attended."""
        ids = self.source_ids
        positions: list[int | None] = []
        while (first := len(positions)) < len(drafts):
            draft = drafts[first]
            best = (0, 0.0, 0)
            start = -1
            for _ in range(ids.count(draft.token)):
                start = ids.index(draft.token, start + 1)
                most = min(len(ids) - start, len(drafts) - first)
                length = next(
                    (i for i in range(most) if ids[start + i] != drafts[first + i].token), most
                )
                weight = 1.0 if draft.alignment is None else float(draft.alignment[start])
                best = max(best, (length, weight, -start))
            length, weight, start = best[0], best[1], -best[2]
            if length == 1 and not self._is_copied_alone(start, weight):
                length = 0
            positions += range(start, start + length) if length else [None]
        return positions

    def _inflects_common_word(self, key: str) -> bool:
        """`awards` is mostly in a name, but not when it stands for the source's `awarded`."""
        root, text = stem(key), self.passage.text
        forms = (word for word in self.passage.words if stem(word.text) == root)
        return any(text[w.start].islower() and self._vocabulary.is_common(w.text) for w in forms)

    def _is_copied_alone(self, position: int, attention: float) -> bool:
        token = self.passage.tokens[position]
        if attention >= _ATTENDED:
            return True
        if token.word.tag == SPACED:
            return is_content(token.word) or self.passage.text[token.start].isupper()
        return token.word.tag != MARK and len(token.key) == len(token.word.text) > 1

    def _spell(self, position: int, opens: bool) -> str:
        """As in the source, less a capital that a common word had only for opening a sentence."""
        passage = self.passage
        token = passage.tokens[position]
        written = passage.text[token.start : token.end]
        forms = (token.word.text, token.word.text.removesuffix("s"))
        if opens or not (written.istitle() and any(map(self._vocabulary.is_common, forms))):
            return written
        following = passage.text[token.word.end : token.word.end + 2].strip()
        before = passage.tokens[position - 1].key if position else ""
        in_name = following.isupper() and (is_content(token.word) or before == ":")  # a subtitle
        at_start = token.start in self._sentence_starts or (
            before in ("“", "‘", ":") and not is_content(token.word)
        )
        return token.key if at_start and not in_name and not self.chinese else written

    @cached_property
    def _sentence_starts(self) -> set[int]:
        return {start for start in self.passage.sentence_starts if start < self.passage.length}

    def _capitalise(self, output: str, draft: Draft) -> str:
        """A headline opens with a capital, unless its source or its first word has its own way."""
        opening = self.passage.text[: min(self.passage.length, _CASE_SAMPLE)]
        if not self.chinese and opening.isupper() and len(output.upper()) == len(output):
            return output.upper()
        first = output.partition(" ")[0]
        if self.chinese or not first.islower() or opening.islower():
            return output
        key = draft.keys[0]
        keeps_case = not self._vocabulary.is_common(key) and (
            any(char.isdigit() or char == "." for char in key)
            or any(self.passage.text.startswith(key, start) for start in self._sentence_starts)
        )
        capital = output[0].upper()
        return output if keeps_case or fold(capital) != fold(output[0]) else capital + output[1:]


def add_span(spans: list[Span], span: Span, output: str, source: str) -> None:
    if spans and (last := spans[-1]).source_end <= span.source_start:
        near = span.source_start - last.source_end <= 1
        if near and output[last.end : span.start] == source[last.source_end : span.source_start]:
            spans[-1] = Span(last.start, span.end, last.source_start, span.source_end)
            return
    spans.append(span)
