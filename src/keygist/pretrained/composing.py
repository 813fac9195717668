"""One document's searches: the quickest first, and a wider one only where guidance needs it."""

from collections.abc import Sequence

from msgspec.structs import replace

from keygist.features.vocabulary import Vocabulary
from keygist.pretrained.beam import ProseBeam
from keygist.pretrained.copying import Copier
from keygist.pretrained.decoding import FIRST_PIECE, PretrainedDecoding
from keygist.pretrained.engine import Graphs
from keygist.pretrained.manifest import Generation, Manifest
from keygist.pretrained.pieces import Pieces
from keygist.pretrained.placing import mentions, openings
from keygist.pretrained.reading import Reading
from keygist.pretrained.rules import (
    NoBoilerplate,
    NoRepeatedWords,
    ProseBrief,
    ProseGrounding,
    bans,
)
from keygist.pretrained.tree import Node, Tree
from keygist.pretrained.writer import PieceWriter
from keygist.search.batch import run_beams
from keygist.search.draft import Draft, Phrase, Rule
from keygist.search.fluency import NoDangling, NoRepeats
from keygist.search.guidance import Guidance
from keygist.search.phrases import Required
from keygist.search.rescue import Outcome, shortened

Groups = Sequence[Sequence[Phrase]]

_WIDE = 4  # the narrowest beam that can steer round a rule, or wait for a phrase's place
_REWINDS, _ATTEMPTS = 8, 11  # greedy searches that go back to a refused word; searches in all
_RETRY_FACTOR = 3  # how much wider a search is after one that gave too few outputs
_HEADWAY, _STALLS = 2, 3  # tokens to gain between refusals; failures to, before a wider search
_REPEATED_WORDS, _REPEATED_PIECES = 4, 24  # the first is for a model that sets no size itself
_LEAST_CHANCE = 0.12  # of a guess: its row costs about this share of what a hit saves
_SLACK = 8  # tokens by which an output may be longer than its source


class Composer:
    def __init__(
        self,
        reading: Reading,
        guidance: Guidance,
        manifest: Manifest,
        pieces: Pieces,
        vocabulary: Vocabulary,
        graphs: Graphs,
        raw: bool,
    ) -> None:
        self._guidance, self._raw, self._positions = guidance, raw, manifest.positions
        self._writer = PieceWriter(reading.passage, vocabulary, pieces, raw)
        self._generation = manifest.generation
        self._bans, self._rules = bans(guidance.avoid, reading.passage.folded), list[Rule]()
        if len(reading.tokens) < 2 * self._generation.min_length:  # it would have to pad
            self._generation = replace(self._generation, min_length=0)
        if not raw:
            self._generation = _guarded(self._generation, manifest, len(reading.tokens))
            words = manifest.generation.no_repeat_ngram_size or _REPEATED_WORDS
            self._rules = [
                ProseGrounding(self._writer, vocabulary),
                NoRepeatedWords(words),
                NoBoilerplate(self._writer),
                NoRepeats(_REPEATED_PIECES, reading.passage.folded),
            ]
            self._rules += [NoDangling(reading.passage.words)] if guidance.limit else []
        self._groups = [
            [form for phrase in group for form in self._writer.phrases(phrase)]
            for group in guidance.require
        ]
        self._dead_ends: list[list[int]] = []  # outputs' beginnings that led to a refused word
        self._copied = pieces.written(reading.text)
        self._tree = Tree(graphs.step, graphs.encode(reading.tokens, reading.emphasis))
        self.brief = self._brief(None)

    def compose(self, beam: int | None, count: int) -> list[Outcome]:
        """Best first. Empty if no search meets the guidance."""
        if not all(self._groups):  # the model has no tokens for a required phrase
            return []
        width = beam or (self._generation.num_beams if self._raw else 1)
        wide = max(width, count + 1 if count > 1 else 1)
        if not self._groups:
            found = self._write(None, wide, count)
            if 0 < len(found) < count:
                found = max(found, self._write(None, _RETRY_FACTOR * wide, count), key=len)
            return found
        opening, found = None, self._write(None, width, 1)
        kept: list[Sequence[Phrase]] = []
        while found and (further := self._place(found[0].draft, opening, kept)):
            opening, found = further, self._write(further, width, 1, kept)
        if found and Required(self._groups).accepts(found[0].draft):
            return (count > 1 and self._write(opening, wide, count, self._groups)) or found
        for root in dict.fromkeys([opening, None]):
            if found := self._write(root, max(wide, _WIDE), count, forced=self._groups):
                break
        return found

    def _place(
        self, draft: Draft, fixed: Draft | None, kept: list[Sequence[Phrase]]
    ) -> Draft | None:
        """An opening that ends on the source's first missing phrase, which is added to `kept`."""
        missing = [group for group in self._groups if not Required([group]).accepts(draft)]
        places = [(mentions([p.written for p in group], self.brief), group) for group in missing]
        for found, group in sorted(filter(lambda each: each[0], places), key=lambda x: x[0][0]):
            brief = self._brief(draft, forced=self._groups)  # which keeps room for the others
            for opening in openings(found, draft, fixed, brief):
                if Required([*kept, group]).accepts(opening):
                    kept.append(group)
                    return opening
        return None

    def _write(
        self, root: Draft | None, width: int, count: int, kept: Groups = (), forced: Groups = ()
    ) -> list[Outcome]:
        """Outputs that begin with `root`. `kept` groups must stay; `forced` are searched for."""
        brief = self._brief(root, kept, forced)
        # Nudged off an avoided phrase, a greedy search tries its misspellings one after another.
        start, stalls, patience = root, 0, 0 if self._bans else _STALLS
        fixed = stuck = len(root.keys) if root else 0
        for attempt in range(_ATTEMPTS):
            beam = self._search(brief, start, width, count)
            if beam.finished() or beam.overruns or (width > 1 and not beam.culprits):
                break
            self._dead_ends += [[t - FIRST_PIECE for t in c.tokens()] for c in beam.culprits]
            depth = len(beam.culprits[-1].keys) if beam.culprits else 0
            stalls += depth <= stuck
            if width == 1 and depth > fixed and stalls <= patience and attempt < _REWINDS:
                starts, stuck = [beam.culprits[-1].parent], depth + _HEADWAY
            else:
                starts = [*self._writer.sentence_ends(beam.reached)] if count == 1 else []
                width = max(width, _WIDE)
            start = next((each for each in starts if each and len(each.keys) > fixed), root)
        if outcomes := [Outcome(each.draft, self._is_cut(each.draft)) for each in beam.finished()]:
            return outcomes
        rescued = shortened(beam.overruns or [beam.reached] * bool(beam.reached.keys), brief)
        return [rescued] if rescued and (beam.overruns or not rescued.cut) else []

    def _is_cut(self, draft: Draft) -> bool:
        generation = self._generation
        return self._raw and len(generation.prompt) + len(draft.keys) + 1 >= generation.max_length

    def _brief(self, root: Draft | None, kept: Groups = (), forced: Groups = ()) -> ProseBrief:
        generation, required = self._generation, Required(forced)
        most = generation.max_length - len(generation.prompt)
        if root and self._groups:  # a sentence that was put in gets room to end
            most = max(most, len(root.keys) + most // 2)
        spare = sum(max(len(phrase.ids) for phrase in group) for group in forced)
        most = min(most, self._positions - len(generation.prompt) - spare)
        rules = [*self._rules, Required(kept)]
        return ProseBrief(self._writer, self._guidance.limit, self._bans, required, rules, most)

    def _search(self, brief: ProseBrief, root: Draft | None, width: int, count: int) -> ProseBeam:
        dead = [self._generation.prompt + each for each in self._dead_ends]
        banned = [*self._generation.bad_words_ids, *dead]
        generation = replace(self._generation, num_beams=width, bad_words_ids=banned)
        if self._groups:
            generation = replace(generation, forced_eos_token_id=None)
        copier = Copier(self._copied, _LEAST_CHANCE)

        def guess(node: Node) -> list[Node]:
            guesses = copier.guess(node) if width == 1 else []
            return [each for each in guesses if len(each.tokens) <= self._positions]

        opening = root.tokens()[:-1] if root else []
        beam = ProseBeam(brief, generation, count, root, self._raw)
        run_beams(PretrainedDecoding(self._tree, opening, generation, guess), [beam], beam.settings)
        return beam


def _guarded(generation: Generation, manifest: Manifest, source_tokens: int) -> Generation:
    """It writes no marker and no more than its source. Rules see to its end and its repeats."""
    return replace(
        generation,
        suppress_tokens=sorted(
            {*generation.suppress_tokens, *manifest.markers} - {*generation.eos_token_id}
        ),
        max_length=min(generation.max_length, source_tokens + _SLACK),
        forced_eos_token_id=None,
        no_repeat_ngram_size=0,
    )
