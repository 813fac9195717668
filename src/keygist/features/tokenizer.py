"""A model's tokenizer: its unit, and for subwords the pieces that it learnt."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from keygist.text.script import fold
from keygist.text.tokens import (
    CONTINUES,
    Splitter,
    Token,
    Unit,
    characters,
    iter_tokens,
    whole_word,
)
from keygist.text.words import MARK, Word, iter_words, with_signs


class Tokenizer:
    def __init__(self, unit: Unit, subwords: bytes | None = None, signed: bool = False) -> None:
        """`subwords` is the model that `learn_subwords` returns."""
        self.subwords, self._signed = subwords, signed
        self._split: Splitter = characters if unit == "character" else whole_word
        if subwords is not None:
            self._split = _subword_splitter(subwords)

    def tokens(self, folded: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
        words = iter_words(folded, start, end)
        return iter_tokens(
            folded, with_signs(folded, words) if self._signed else words, self._split
        )

    def keys(self, text: str) -> list[str]:
        return [token.key for token in self.tokens(fold(text))]


def learn_subwords(texts: Iterable[str], size: int) -> bytes:
    import sentencepiece

    model = io.BytesIO()
    words = Counter(w.text for text in texts for w in iter_words(fold(text)) if w.tag != MARK)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in sorted(words.items())),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, len(set("".join(words))) + 8),
        hard_vocab_limit=False,
        add_dummy_prefix=False,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    return model.getvalue()


def _subword_splitter(subwords: bytes) -> Splitter:
    import sentencepiece

    model = sentencepiece.SentencePieceProcessor(model_proto=subwords)

    @lru_cache(maxsize=1 << 16)
    def pieces(text: str) -> Sequence[str]:
        first, *rest = model.encode(text, out_type=str)
        return [first, *(CONTINUES + piece for piece in rest)]

    def split(word: Word) -> Sequence[str]:
        return whole_word(word) if word.tag == MARK else pieces(word.text)

    return split
