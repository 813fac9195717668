"""Phrases that must appear, and phrases that must not."""

from collections.abc import Sequence

from keygist.features.tokenizer import Tokenizer
from keygist.search.draft import Draft, Need, Needs, Phrase, Rule
from keygist.search.writer import Writer
from keygist.text.words import STRAIGHT_QUOTES, comparable, find_phrase, fold_phrase


def make_phrase(written: str, tokenizer: Tokenizer, writer: Writer) -> Phrase:
    folded = fold_phrase(written)
    tokens = list(tokenizer.tokens(folded))
    writer.learn_gaps(folded, tokens)
    ids = writer.tokens.encode(token.key for token in tokens)
    draft = writer.extend_all(Draft(), ids)
    return Phrase(written, draft.text, draft.keys, ids)


class Required(Rule):
    """Each group is met by any one of its members."""

    def __init__(self, groups: Sequence[Sequence[Phrase]]) -> None:
        self.groups = groups

    def needs(self, draft: Draft) -> Needs:
        """For each unmet group, its members."""
        text, keys = draft.text, draft.keys
        needs = []
        for group in self.groups:
            for phrase in group:
                if phrase.text in text and find_phrase(text, phrase.text) >= 0:
                    break
            else:
                needs.append([Need(phrase, _overlap(keys, phrase.keys)) for phrase in group])
        return needs

    def accepts(self, draft: Draft) -> bool:
        return not self.needs(draft)

    def respell(self, output: str, draft: Draft) -> str:
        """The user's own script, width and quotes, where more than the case would differ."""
        for group in self.groups:
            for phrase in group:
                start, written = (
                    find_phrase(draft.text, phrase.text),
                    " ".join(phrase.written.split()),
                )
                end = start + len(written)
                if start >= 0 and len(written) == len(phrase.text):
                    if output[start:end].lower() != written.lower():
                        output = output[:start] + written + output[end:]
                    break
        return output


def _overlap(keys: tuple[str, ...], wanted: tuple[str, ...]) -> int:
    for length in range(min(len(keys), len(wanted) - 1), 0, -1):
        if keys[-length:] == wanted[:length]:
            return length
    return 0


class Avoided(Rule):
    def __init__(self, phrases: Sequence[str], subwords: bool) -> None:
        self._phrases = [comparable(phrase) for phrase in phrases]
        self._subwords = subwords

    def allows(self, draft: Draft) -> bool:
        # With subwords the last word may yet grow: `art` is judged once it cannot be `artist`.
        return self._place(draft.text + "x" if self._subwords else draft.text) is None

    def accepts(self, draft: Draft) -> bool:
        return self._place(draft.text) is None

    def fault(self, draft: Draft) -> int | None:
        return self._place(draft.text)

    def _place(self, text: str) -> int | None:
        text = text.translate(STRAIGHT_QUOTES)
        places = (find_phrase(text, phrase) for phrase in self._phrases if phrase in text)
        return next((place for place in places if place >= 0), None)
