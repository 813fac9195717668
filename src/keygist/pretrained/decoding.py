"""One document's decoding, under the model's own generation settings."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from keygist.features.vocabulary import END, START
from keygist.pretrained.manifest import Generation
from keygist.pretrained.tree import Node, Tree
from keygist.search.protocol import Bias, Floats, Ints, Step

FIRST_PIECE = END + 1  # the search's id for the model's token 0


class PretrainedDecoding:
    """A `Decoding` of one document. Tokens that are asked about are scored without any ban."""

    appraises = False

    def __init__(
        self,
        tree: Tree,
        opening: Sequence[int],
        generation: Generation,
        guess: Callable[[Node], list[Node]],
    ) -> None:
        """`opening` has the search's ids of the tokens before the first that `step` is given."""
        self._tree, self._generation, self._guess = tree, generation, guess
        read = [*generation.prompt, *(token - FIRST_PIECE for token in opening)]
        self._nodes = [tree.root.follow(read)[-1]]
        self._suppressed = np.array(generation.suppress_tokens, np.int64)

    def step(
        self, tokens: Ints, budget: Ints, ask: Ints, top: int, bias: Bias | None = None
    ) -> Step:
        slots = tokens.shape[1]
        live = [slot for slot in range(slots) if tokens[0, slot, 0] >= START]
        for slot in live:
            pieces = (token - FIRST_PIECE for token in tokens[0, slot].tolist() if token > END)
            self._nodes[slot] = self._nodes[slot].follow(pieces)[-1]
        nodes = [self._nodes[slot] for slot in live]
        ids = np.zeros((1, slots, top), np.int64)
        best, asked = (np.full(each.shape, -np.inf, np.float32) for each in (ids, ask))
        for slot, node, logits in zip(
            live, nodes, self._tree.logits(nodes, self._guess), strict=True
        ):
            scores = self._log_probs(logits, node.tokens)
            asked[0, slot] = scores[(ask[0, slot] - FIRST_PIECE).clip(0)]
            self._ban(scores, node.tokens)
            chosen = _best(scores, top)
            ends = np.isin(chosen, self._generation.eos_token_id)
            ids[0, slot, : len(chosen)] = np.where(ends, END, chosen + FIRST_PIECE)
            best[0, slot, : len(chosen)] = scores[chosen]
        return Step(ids, best, asked, np.zeros((1, slots, 0), np.float32))

    def reorder(self, documents: Ints, parents: Ints) -> None:
        self._nodes = [self._nodes[parent] for parent in parents[0].tolist()]

    def appraise(self, parents: Ints, tokens: Ints) -> Floats:
        return np.zeros(tokens.shape, np.float32)

    def source_weights(self) -> dict[str, Floats]:
        return {}

    def _log_probs(self, logits: Floats, read: tuple[int, ...]) -> Floats:
        """transformers penalises repeats in a greedy search's logits, but in a beam's scores."""
        if self._generation.num_beams == 1:
            return _log_softmax(self._penalised(logits, read))
        return self._penalised(_log_softmax(logits), read)

    def _penalised(self, scores: Floats, read: tuple[int, ...]) -> Floats:
        if (penalty := self._generation.repetition_penalty) != 1:
            scores, seen = scores.copy(), [token for token in set(read) if token < len(scores)]
            scores[seen] *= np.where(scores[seen] < 0, penalty, 1 / penalty)
        return scores

    def _ban(self, scores: Floats, read: tuple[int, ...]) -> None:
        generation = self._generation
        scores[self._suppressed] = scores[list(_banned(read, generation))] = -np.inf
        if generation.forced_eos_token_id is not None and len(read) == generation.max_length - 1:
            scores[:] = -np.inf
            scores[generation.eos_token_id[0]] = 0


def _banned(read: tuple[int, ...], generation: Generation) -> Iterator[int]:
    if len(read) < generation.min_length:
        yield from generation.eos_token_id
    if size := generation.no_repeat_ngram_size:
        tail = read[len(read) - size + 1 :]
        ends = range(size - 1, len(read))
        yield from (read[end] for end in ends if read[end - size + 1 : end] == tail)
    for *before, last in generation.bad_words_ids:
        if list(read[len(read) - len(before) :]) == before:
            yield last


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    shifted -= np.log(np.exp(shifted).sum())
    return shifted


def _best(scores: Floats, count: int) -> Ints:
    """Likeliest first."""
    some = np.argpartition(scores, -min(count, len(scores)))[-count:]
    return some[np.argsort(-scores[some])]
