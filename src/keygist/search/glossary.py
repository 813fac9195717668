"""Terms of the source, each with the translation that it must get."""

from collections.abc import Mapping

from ahocorasick_rs import AhoCorasick

from keygist.text.words import comparable, find_phrase


class Glossary:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self._targets = {comparable(term): target for term, target in entries.items()}
        self._terms = list(filter(None, self._targets))
        self._finder = AhoCorasick(self._terms)

    def required_by(self, sentence: str) -> list[str]:
        """Of overlapping terms the first counts, and of those that start together, the longest."""
        text, reached, found = comparable(sentence), 0, []
        matches = self._finder.find_matches_as_indexes(text, overlapping=True)
        for index, start, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            if start >= reached and find_phrase(text, self._terms[index], start) == start:
                found.append(self._targets[self._terms[index]])
                reached = end
        return found
