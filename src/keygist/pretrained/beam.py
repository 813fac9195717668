"""The beam for prose: it ranks and stops as `transformers.generate` does."""

from collections.abc import Iterator

from keygist.config import SearchSettings
from keygist.features.vocabulary import END
from keygist.pretrained.manifest import Generation
from keygist.pretrained.rules import ProseBrief
from keygist.search.beam import Beam, Candidate, Child
from keygist.search.draft import Draft
from keygist.search.protocol import Step

_NOTHING_TO_ADD = -4.5  # a further sentence that opens this unlikely is a fragment, or filler


class ProseBeam(Beam):
    """A hypothesis that crosses the limit ends at its last whole sentence.

    A rule can refuse a word only after its last piece, when no second choice would mend it. The
    hypothesis then stops, and the word's first piece is noted among the `culprits`.
    """

    brief: ProseBrief

    def __init__(
        self, brief: ProseBrief, generation: Generation, count: int, root: Draft | None, raw: bool
    ) -> None:
        """A `raw` beam stops wherever it is at the model's maximum length."""
        self.settings = SearchSettings(
            beam=generation.num_beams, length_penalty=generation.length_penalty
        )
        super().__init__(brief, self.settings, count, root)
        self._generation, self._raw, self._ranks = generation, raw, list[float]()
        self._stopped: list[Draft] = []
        self.culprits: list[Draft] = []
        self.reached = self.live[0]

    def advance(self, candidates: Iterator[Candidate], step: Step, row: int) -> None:
        self.reached, self._stopped = self.live[0], []
        super().advance(self._offered(candidates), step, row)
        if self._raw and self.live and (length := len(self.live[0].keys)) == self.brief.max_tokens:
            for draft in self.live:  # with no end token to count in its length
                self._finish(draft, draft.score * self.rank(1, length) / self.rank(1, length + 1))
            self.live = []

    def _offered(self, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        """An end counts only among the best. One that paid for a required phrase cannot be."""
        for place, (score, slot, token) in enumerate(candidates):
            may_end = place < self.settings.beam or self.brief.required.groups
            going = slot < len(self.live) and self.live[slot] not in self._stopped
            if going and (token != END or may_end):
                yield score, slot, token

    def rank(self, log_prob: float, length: int) -> float:
        return super().rank(log_prob, length + len(self._generation.prompt) - 1)

    def _overrun(self, draft: Draft, parent: Draft) -> None:
        self.overruns.append(draft)
        if not parent.needs:
            self._stopped.append(parent)
            for whole in self.brief.writer.sentence_ends(draft)[:1]:
                self._finish(whole, whole.score)

    def _refused(self, draft: Draft, parent: Draft) -> None:
        if (culprit := self.brief.culprit(draft)) and culprit is not draft:
            self._stop(parent, culprit)

    def _stop(self, parent: Draft, culprit: Draft) -> None:
        self._stopped.append(parent)
        self.culprits.append(culprit)

    def _finish(self, draft: Draft, log_prob: float) -> None:
        if not self.brief.accepts(draft):
            if culprit := self.brief.culprit(draft, ended=True):
                self._stop(draft, culprit)
        else:
            if self._count == 1 or draft.text not in self._finished:
                self._ranks.append(self.rank(log_prob, len(draft.keys) + 1))
            super()._finish(draft, log_prob)

    def _is_hopeless(self, chosen: list[Child]) -> bool:
        generation, width = self._generation, self.settings.beam
        # A wide beam writes on past its first ending, and its length penalty may favour that. A
        # greedy one does the same, once, for a model that asks for length and has more to say.
        lengthy = not self._raw and generation.length_penalty > 1 and generation.min_length > 0
        if len(self._ranks) < max(width, 1 + lengthy):
            draft, slot = chosen[0]
            parent = self.live[slot]
            ended = width == 1 and parent.text in self._finished
            return ended and draft.score - parent.score < _NOTHING_TO_ADD
        if generation.early_stopping is True or width == 1:
            return True
        length = len(chosen[0][0].keys)
        if generation.early_stopping == "never" and generation.length_penalty > 0:
            length = generation.max_length - len(generation.prompt)
        best = self.rank(max(draft.score for draft, _ in chosen), length)
        return best <= sorted(self._ranks)[-width]
