"""English names: where a text has them, and their usual short and derived forms."""

import re
from collections.abc import Iterator, Sequence

from keygist.text.words import SPACED, Word, stem

_SAME = [
    group.split()
    for group in (
        "us usa america american americans, uk britain british briton britons, france french, "
        "spain spanish, netherlands dutch, germany german germans, greece greek, denmark danish, "
        "sweden swedish, poland polish, finland finnish, ireland irish, scotland scottish, "
        "england english, wales welsh, switzerland swiss, norway norwegian, thailand thai, "
        "philippines filipino, afghanistan afghan, portugal portuguese, europe european, "
        "gop republican republicans, dem dems democrat democrats democratic, "
        "covid covid-19 coronavirus, sen senator, rep representative, gov governor, "
        "gen general, dr doctor, tv television, congress congressional"
    ).split(", ")
]
_ALIASES = {word: group for group in _SAME for word in group}
_PEOPLE = re.compile(r"(?<=...)(?:ians?|ans?|ese|ish|is?)$")  # Italian, Chinese, Iraqi
# Names that borrow another place's, and so do not support its other forms.
_OTHER_PLACES = re.compile(
    r"(?:North|South|Central|Latin|Native) America|New (?:England|South Wales)|British Columbia"
)
_LINKS = ("of", "for", "and", "the")
_DATE = re.compile(r"\d{4}([-/])(0[1-9]|1[0-2])\1\d\d")
_MONTHS = (
    "january february march april may june july august september october november december".split()
)


def name_runs(text: str, words: Sequence[Word]) -> Iterator[list[Word]]:
    """Stretches of capitalised words, such as `Bank of England`."""
    run: list[Word] = []
    for word in [*words, Word("", 0, 0, "")]:
        if word.tag == SPACED and (text[word.start].isupper() or (run and word.text in _LINKS)):
            run.append(word)
        elif run:
            while run and run[-1].text in _LINKS:
                run.pop()
            yield run
            run = []


def forms_in(text: str, words: Sequence[Word]) -> set[str]:
    """Keys such that a word is a form of something in the text if `keys_of` it has one of them."""
    forms: set[str] = set()
    for word in words:
        nearby = text[max(0, word.start - 10) : word.end + 10]
        borrowed = word.text in _ALIASES and _OTHER_PLACES.search(nearby)
        if word.tag != SPACED or text[word.start : word.end] == "us":
            continue
        if date := _DATE.match(word.text):
            forms.add(_MONTHS[int(date[2]) - 1])
        for part in {word.text, *word.text.split("-")}:
            plain = part.replace(".", "")
            forms.update((plain, stem(plain), *(() if borrowed else _ALIASES.get(plain, ()))))
            if text[word.start].isupper():
                people, place = _roots(plain)
                forms.update((f"people:{people}", f"place:{place}"))
    for run in name_runs(text, words):
        initials = "".join(word.text[0] for word in run if word.text not in _LINKS)
        for length in range(2, min(len(initials), 6) + 1):
            for start in range(len(initials) - length + 1):
                forms.add(initials[start : start + length])
    return forms - {"people:"}


def keys_of(word: str) -> set[str]:
    plain = word.replace(".", "")
    people, place = _roots(plain)
    return {plain, stem(plain), f"place:{people}", f"people:{place}"} - {"place:"}


def _roots(word: str) -> tuple[str, str]:
    """The word's root read as a people (empty if it cannot be one), and read as a place."""
    people = _PEOPLE.sub("", word)
    return people.rstrip("aeioy") if people != word else "", word.rstrip("aeioy")
