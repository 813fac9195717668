"""Guessing a summary's next tokens, since it mostly goes on copying where it is."""

from collections import defaultdict
from collections.abc import Sequence

from keygist.pretrained.tree import Node

# The chance that copying goes on, after 1, 2, ... tokens in a row that match the source.
_GOES_ON = (0.45, 0.7, 0.8, 0.85, 0.88, 0.9)
_RIVALRY = 4.0  # how much likelier a place is for each token more that matches
_MOST_GUESSES = 24


class Copier:
    def __init__(self, source: Sequence[int], least_chance: float) -> None:
        """A guess costs a row of the pass, so one below `least_chance` is not made."""
        self._source, self._least = source, least_chance
        self._places: dict[int, list[int]] = defaultdict(list)
        for place, token in enumerate(source):
            self._places[token].append(place)

    def guess(self, node: Node) -> list[Node]:
        """The likely continuations, as a tree in which parents come first."""
        places = self._places.get(node.tokens[-1], ())
        matches = {place: self._matched(node.tokens, place) for place in places}
        total = sum(_RIVALRY**length for length in matches.values())
        chances: dict[Node, float] = defaultdict(float)
        for place, length in matches.items():
            chance, tip = _RIVALRY**length / total, node
            for token in self._source[place + 1 : place + 1 + _MOST_GUESSES]:
                chance *= _GOES_ON[min(length, len(_GOES_ON)) - 1]
                if chance < self._least / 4:  # other places may add to it
                    break
                tip, length = tip.child(token), length + 1
                chances[tip] += chance
        return [each for each, chance in chances.items() if chance >= self._least]

    def _matched(self, tokens: Sequence[int], place: int) -> int:
        most = min(len(_GOES_ON), len(tokens), place + 1)
        return next((i for i in range(most) if tokens[-1 - i] != self._source[place - i]), most)
