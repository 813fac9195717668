"""A translation's spelling: the model chooses the case, but words of the source keep their own."""

from keygist.features.translation import FLIP, usual_spellings
from keygist.result import Span
from keygist.search.draft import Draft
from keygist.search.writer import FULL_WIDTH, Writer
from keygist.text.words import SPACED, iter_words


class TranslationWriter(Writer):
    def extend(self, draft: Draft, token: int, score: float = 0.0) -> Draft:
        key, before = self.tokens.key(token), draft
        while before.parent and before.keys[-1] == FLIP:
            before = before.parent
        if key == FLIP:
            text = draft.text
        elif key == "-" and draft.text and not self.chinese:  # hyphens are inside their words
            text = f"{draft.text} -"
        elif before is draft:
            return super().extend(draft, token, score)
        else:
            text = super().extend(before, token).text
        return Draft(draft, token, (*draft.keys, key), text, score)

    def render(self, draft: Draft) -> tuple[str, list[Span]]:
        text, passage = draft.text, self.passage
        output = list(text.translate(FULL_WIDTH) if self.chinese else text)
        flips = [len(s.text) for s in draft.lineage() if s.keys[-1] == FLIP]
        flipped = {at + text.startswith(" ", at) for at in flips}
        for word, usual in usual_spellings(text, self._vocabulary):
            if word.start in flipped:
                usual = word.text if usual[0].isupper() else word.text.capitalize()
            if len(usual) == len(word.text):
                output[word.start : word.end] = usual
        own = {word.text: word for word in passage.words if word.tag == SPACED}
        spans = []
        for word in iter_words(text) if own else ():
            if source := own.get(word.text):
                if not (written := passage.text[source.start : source.end]).islower():
                    output[word.start : word.end] = written if written.isascii() else word.text
                if source.end <= passage.length:
                    spans.append(Span(word.start, word.end, source.start, source.end))
        return "".join(output), spans
