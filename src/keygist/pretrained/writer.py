"""Drafts made of a pretrained model's pieces. A key is the folded text that its piece adds."""

from keygist.features.passage import Passage
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.pretrained.decoding import FIRST_PIECE
from keygist.pretrained.pieces import Pieces
from keygist.result import Span
from keygist.search.draft import Draft, Phrase
from keygist.search.writer import FULL_WIDTH, Writer, add_span
from keygist.text.script import fold
from keygist.text.sentences import is_finished, split_sentences
from keygist.text.stopwords import is_content
from keygist.text.tokens import CONTINUES, PAUSE
from keygist.text.words import STRAIGHT_QUOTES, comparable

WORDS = Tokenizer("word")
PARTIAL = "\ufffd"  # what the first bytes of a character decode to


class PieceWriter(Writer):
    """Its passage is made of words, whatever the model's pieces are."""

    def __init__(self, passage: Passage, vocabulary: Vocabulary, pieces: Pieces, raw: bool) -> None:
        super().__init__(passage, vocabulary)
        self._pieces, self._raw = pieces, raw

    def extend(self, draft: Draft, token: int, score: float = 0.0) -> Draft:
        written = self._decode([*draft.tokens(), token]).rstrip(PARTIAL)
        text = fold(written).translate(STRAIGHT_QUOTES)
        key = text[len(draft.text) :] or f"{CONTINUES}{token}"
        return Draft(draft, token, (*draft.keys, key), text, score)

    def written(self, draft: Draft) -> str:
        return self._decode(draft.tokens())

    def ids(self, text: str) -> list[int]:
        return [piece + FIRST_PIECE for piece in self._pieces.written(text)]

    def phrases(self, written: str) -> list[Phrase]:
        """The ways to write a phrase, with or without a space or a capital before it."""
        plain, found = " ".join(written.split()), {}
        capital = plain[0].upper() + plain[1:]
        for form in (plain,) if self.chinese else (f" {plain}", capital):
            ids = self.ids(form)
            if comparable(self._decode(ids)) == (text := comparable(written)):
                before = self.extend_all(Draft(), self.ids("a") if form[0] == " " else [])
                keys = self.extend_all(before, ids).keys[len(before.keys) :]
                found[tuple(ids)] = Phrase(written, text, keys, ids)
        return list(found.values())

    def sentence_ends(self, draft: Draft) -> list[Draft]:
        text = self.written(draft)
        ends = {end for start, end in split_sentences(text)[:-1] if is_finished(text, start, end)}
        return [
            each
            for each in draft.lineage()
            if len(each.text) in ends and not each.keys[-1].startswith(CONTINUES)
        ]

    def render(self, draft: Draft) -> tuple[str, list[Span]]:
        text, passage = self.written(draft), self.passage
        tokens = [token for token in WORDS.tokens(fold(text)) if token.key != PAUSE]
        words = [Draft(token=id) for id in self.tokens.encode(token.key for token in tokens)]
        # Tokenizers fold the width of Chinese marks, and some the case or the script too.
        respell = not self._raw and (self.chinese or not self._pieces.cased)
        output = list(text.translate(FULL_WIDTH) if respell and self.chinese else text)
        spans: list[Span] = []
        for token, position in zip(tokens, self.align(words), strict=True):
            if position is not None and (source := passage.tokens[position]).end <= passage.length:
                if respell or (not self._raw and not token.start and text[0].islower()):
                    output[token.start : token.end] = self._spell(position, opens=not token.start)
                add_span(
                    spans,
                    Span(token.start, token.end, source.start, source.end),
                    text,
                    passage.text,
                )
        return "".join(output), spans

    def _is_copied_alone(self, position: int, attention: float) -> bool:
        return is_content(self.passage.tokens[position].word)

    def _decode(self, tokens: list[int]) -> str:
        return self._pieces.text([token - FIRST_PIECE for token in tokens], self._raw)
