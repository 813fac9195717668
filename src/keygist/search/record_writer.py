"""A description's spelling: values as the record has them, and a capital for each sentence."""

from keygist.features.record import FROM_END, FROM_START
from keygist.search.draft import Draft
from keygist.search.limits import SENTENCE_ENDS
from keygist.search.writer import Writer
from keygist.text.stopwords import is_content


class RecordWriter(Writer):
    def _is_copied_alone(self, position: int, attention: float) -> bool:
        """`the` is not a piece of `The Mill`."""
        token, place = self.passage.tokens[position], self.passage.structure["fields"][position]
        if place[FROM_START] == place[FROM_END] == 1:
            return True
        return is_content(token.word) and not self._vocabulary.is_common(token.key)

    def _spell(self, position: int, opens: bool) -> str:
        token = self.passage.tokens[position]
        return self.passage.text[token.start : token.end]

    def _capitalise(self, output: str, draft: Draft) -> str:
        letters, passage = list(output), self.passage
        own = {token.key for token in passage.tokens if token.start < passage.length}
        for step in draft.lineage():
            key, start = step.keys[-1], len(step.text) - len(step.keys[-1])
            opens = not start or (step.keys[-2] in SENTENCE_ENDS and output[start - 1] == " ")
            as_given = key in own and not self._vocabulary.is_common(key)
            if opens and not as_given and output.startswith(key, start):
                letters[start] = key[0].upper()[0]
        return "".join(letters)
