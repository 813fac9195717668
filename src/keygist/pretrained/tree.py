"""One document's decoder cache, as a tree of the tokens read so far.

Hypotheses share the keys and values of their common beginning, and all share the source's. A
guess at what comes next is only a further branch, read in the same pass.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from keygist.features.batch import Arrays
from keygist.search.protocol import Floats

# A token's logits must not depend on what is read with it. So sums run over whole SIMD registers,
# and guesses keep a pass within the numbers of rows for which matrix products add in one order.
_HELD_MULTIPLE, _FEWEST_ROWS, _MOST_ROWS = 16, 2, 16
_HIDDEN = np.float32(-1e30)


class Node:
    __slots__ = ("children", "logits", "parent", "tokens")

    def __init__(self, parent: Node | None = None, tokens: tuple[int, ...] = ()) -> None:
        self.parent, self.tokens = parent, tokens
        self.children: dict[int, Node] = {}
        self.logits: Floats | None = None  # [V], for the token after these

    def child(self, token: int) -> Node:
        if token not in self.children:
            self.children[token] = Node(self, (*self.tokens, token))
        return self.children[token]

    def follow(self, tokens: Iterable[int]) -> list[Node]:
        """This node, and each that the tokens lead through."""
        path = [self]
        for token in tokens:
            path.append(path[-1].child(token))
        return path


class Tree:
    def __init__(self, step: Callable[[Arrays], Arrays], started: Arrays) -> None:
        self._step, self._cache = step, started
        self._slots: dict[Node, int] = {}  # where the cache has each token
        self._size = 0  # of the cache, with its padding
        self._scored: list[Node] = []
        self.root = Node()

    def logits(
        self, nodes: Sequence[Node], guess: Callable[[Node], Iterable[Node]]
    ) -> list[Floats]:
        """At most one pass of the decoder, which also reads what is guessed to follow."""
        if missing := [node for node in nodes if node.logits is None]:
            guessed = (each for node in missing for each in guess(node))
            unread = {*missing, *_lineages(missing).keys() - self._slots.keys()}
            most = len(missing) + max(0, _MOST_ROWS - len(unread))
            self._read(list(dict.fromkeys([*missing, *guessed]))[:most], self._still_ahead(nodes))
        return [node.logits for node in nodes if node.logits is not None]

    def _still_ahead(self, nodes: Sequence[Node]) -> list[Node]:
        """The scored nodes that a hypothesis may yet reach. The others give up their logits."""
        ahead = dict.fromkeys(nodes)
        for node in self._scored:  # parents come first
            if node.parent in ahead:
                ahead[node] = None
            elif node not in ahead:
                node.logits = None
        return [node for node in ahead if node.logits is not None]

    def _read(self, wanted: list[Node], known: list[Node]) -> None:
        places = _lineages([*wanted, *known])
        rows = list(dict.fromkeys([*(node for node in places if node not in self._slots), *wanted]))
        rows += rows * (_FEWEST_ROWS - len(rows))
        indices = {node: index for index, node in enumerate(rows)}
        size = len(places) + -len(places) % _HELD_MULTIPLE
        layout, held_positions = np.zeros((2, size), np.int64)
        sees = np.eye(size, dtype=bool)
        for node, place in places.items():
            layout[place] = self._size + indices[node] if node in indices else self._slots[node]
            held_positions[place] = len(node.tokens) - 1
            if node.parent in places:
                sees[place] |= sees[places[node.parent]]
        query = {
            "tokens": np.array([node.tokens[-1] for node in rows]),
            "positions": np.array([len(node.tokens) - 1 for node in rows]),
            "layout": layout,
            "held_positions": held_positions,
            "mask": _HIDDEN * ~sees[[places[node] for node in rows]],
            "wanted": np.array([indices[node] for node in wanted]),
        }
        found = self._step(self._cache | query)
        for node, logits in zip(wanted, found.pop("logits"), strict=True):
            node.logits = logits
        self._cache |= {name.replace("next.", "past."): array for name, array in found.items()}
        self._slots, self._size, self._scored = places, size, [*known, *wanted]


def _lineages(nodes: Iterable[Node]) -> dict[Node, int]:
    """The nodes and their ancestors but for the root, numbered so that parents come first."""
    places: dict[Node, int] = {}
    for node in nodes:
        unseen = []
        while node.parent and node not in places:
            unseen.append(node)
            node = node.parent
        places.update(
            zip(reversed(unseen), range(len(places), len(places) + len(unseen)), strict=True)
        )
    return places
