"""What `hm-gdc` reads and writes: runs of sentences, and tokens that keep their letter case."""

from collections.abc import Iterator
from itertools import pairwise

from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import Vocabulary
from keygist.text.script import fold
from keygist.text.sentences import Span
from keygist.text.words import MARK, Word, iter_words

FLIP = "<case>"  # the next word has a capital where it usually has none, or the reverse
_ENDS = frozenset(".!?。")
_PAUSES = (_ENDS | {";"}, frozenset(",:、 "))  # where to cut a long sentence, the better first


def cut_runs(sentences: int, most: int) -> list[range]:
    """As few runs of consecutive sentences as `most` allows, of even sizes."""
    count = -(-sentences // most)
    return [range(n * sentences // count, (n + 1) * sentences // count) for n in range(count)]


def cut_pieces(sentence: str, tokenizer: Tokenizer, window: int) -> list[Span]:
    """Stretches that each fit the window, cut at a mark if there is one, and else after a word."""
    cuts = [0]
    tokens = list(tokenizer.tokens(fold(sentence))) if len(sentence) > window else []
    first = 0
    while len(tokens) - first > window:
        places = range(first + window, first + window // 4, -1)
        after_marks = (at for marks in _PAUSES for at in places if tokens[at - 1].key in marks)
        after_words = (at for at in places if tokens[at].start == tokens[at].word.start)
        first = next(after_marks, 0) or next(after_words, places[0])
        cuts.append(tokens[first].start)
    return list(pairwise([*cuts, len(sentence)]))


def usual_spellings(folded: str, vocabulary: Vocabulary) -> Iterator[tuple[Word, str]]:
    """Each word that has letter case, as it would be written if nothing more were known."""
    opens = True
    for word in iter_words(folded):
        if word.text.islower():
            usual = word.text.capitalize() if opens else word.text
            usual = vocabulary.capitals.get(word.text, usual)
            yield word, usual if len(usual) == len(word.text) else word.text
        opens = word.text in _ENDS or (opens and word.tag == MARK)


def target_keys(text: str, tokenizer: Tokenizer, vocabulary: Vocabulary) -> list[str]:
    folded = fold(text)
    flipped = {
        word.start
        for word, usual in usual_spellings(folded, vocabulary)
        if usual[0].isupper() != text[word.start].isupper()
    }
    keys = []
    for token in tokenizer.tokens(folded):
        keys += [FLIP, token.key] if token.start in flipped else [token.key]
    return keys
