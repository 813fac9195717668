"""What an English sentence can do without; see extraction.asides."""

import re

from keygist.text.grammar import AUXILIARIES, IRREGULAR_VERBS
from keygist.text.sentences import Span


def _any_of(words: str) -> str:
    return "(?:" + "|".join(words.split()).replace("_", " ") + r")\b"


_CONNECTIVE = _any_of(
    "however meanwhile moreover furthermore additionally also indeed finally first second thus "
    "therefore overall well now so yes today yesterday earlier later recently interestingly "
    "importantly notably specifically in_addition in_fact for_example for_instance of_course"
)
_PREPOSITION = _any_of(
    "in on at after before during since following last earlier with as by from over"
)
_SUBORDINATE = _any_of(
    "if when while although though because unless once to for under despite according like given"
)
_VERB = re.compile(
    r"\b(?:[a-z]{2,}ed\b|" + _any_of(" ".join(sorted(AUXILIARIES | IRREGULAR_VERBS))) + ")"
)
_OPENER = re.compile(rf"(?:(?:and|but) )?(?:{_CONNECTIVE}|{_PREPOSITION}|{_SUBORDINATE}|\w+ing\b)")
_LEAD_IN = re.compile(rf"{_CONNECTIVE}$|{_PREPOSITION}(?!.*\b(?:most|some|many|cases?)\b)")
_INSERT = re.compile(
    _any_of(
        "who which whose where an? the one_of of from including such_as now aged \\d\\d?$ \\w+ed"
    )
)
_TAIL = re.compile(
    _any_of(
        r"who which whose where including with after while as such_as and_then so especially "
        r"particularly \w{3,}ing(?<!thing)"
    )
)
_APPOSITION = re.compile(r"(?:an?|another|the|one of) (?!.*\b(?:and|or)\b)")
_UNMARKED_TAIL = re.compile(
    " " + _any_of("after while when following during amid because such_as in_order_to in_a_bid_to")
)
# After these a tail is no afterthought: "the man who fled", "not fired", "two days".
_NEEDS_TAIL = re.compile(
    r"\b(?:who|which|that|whose|not|never|only)\b|n't|\b(?:an?|the|and|or|shortly|soon|just|even"
    r"|named|comes?|came|is|was|(?:minute|hour|day|week|month|year)s?)$"
)
_DESCRIBED = re.compile(r"\ban? (?:[\w-]+ ){0,3}[\w-]+(?= (?:who|which|that) )")  # a firm that ...
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_TIME = (
    rf"on {_DAY}(?: morning| afternoon| evening| night)?|yesterday"
    rf"|(?:earlier |later )?(?:this|last) (?:{_DAY}|week|month|morning|night)"
)
_ADVERB = _any_of(
    "also really actually basically currently very quite highly extremely finally recently "
    "officially already simply successfully totally completely obviously certainly somehow "
    "ultimately eventually of_course a_total_of"
)
_FILLER = re.compile(
    rf" (?:{_TIME}|{_ADVERB})\b(?!-| ?'s|,? \w+ \d\d?\b| of\b)"
    r"|^(?:and|but|so|then) (?=[a-z])(?!far|many|much)"
    r"|(?<=\bsaid) that(?= (?:the|it|he|she|they)\b)"
)
# "a very old" would leave "a old"; "not completely" and "since last week" need their word.
_NEEDS_FILLER = re.compile(
    r"(?:\b(?:an?|the|but|not|of|from|since|until|by|than|for|to|and|in|is|was)|n't|,)$"
)
_SHORTEST = 5  # words that a cut tail must leave


def english_asides(sentence: str, clauses: list[Span], texts: list[str]) -> list[Span]:
    fillers = _FILLER.finditer(sentence)
    asides = [m.span() for m in fillers if not _NEEDS_FILLER.search(sentence, 0, m.start())]
    main = next((i for i, text in enumerate(texts) if not _OPENER.match(text)), len(texts) - 1)
    if main == 1 and _LEAD_IN.match(texts[0]) and sentence[clauses[1][0] - 1] == ",":
        has_subject = not (_TAIL.match(texts[1]) or _VERB.match(texts[1]))
        if has_subject and " " in texts[1] and _VERB.search(sentence, clauses[1][0]):
            asides.append((0, clauses[1][0]))
    # Inserts stand between the subject and its verb: "Mira, 41, of Bergen, said".
    after = next(
        (i for i in range(main + 1, len(texts)) if not _INSERT.match(texts[i])), len(texts)
    )
    verb = next(
        (i for i in range(min(after, len(texts) - 1), main + 1, -1) if _VERB.match(texts[i])), 0
    )
    listed = verb and _VERB.search(texts[main]) and _VERB.match(texts[main + 1])  # came, saw, won
    if verb and not listed:
        asides.append((clauses[main][1], clauses[verb][0]))
    return asides + [(start, len(sentence)) for start in _tails(sentence, clauses, texts, main)]


def _tails(sentence: str, clauses: list[Span], texts: list[str], main: int) -> list[int]:
    """Where the sentence could stop."""

    def stands_alone(start: int, stop: int) -> bool:
        words = len(sentence[start:stop].split())
        return words >= _SHORTEST and bool(_VERB.search(sentence, start, stop))

    stops, last = [], len(texts) - 1
    while last > main and stands_alone(clauses[main][0], clauses[last - 1][1]):
        names_again = last == main + 1 and _APPOSITION.match(texts[last])
        if not (_TAIL.match(texts[last]) or (names_again and not _VERB.search(texts[last]))):
            break
        last -= 1
        stops.append(clauses[last][1])
    start, end = clauses[last]
    inner = [match.start() for match in _UNMARKED_TAIL.finditer(sentence, start, end)]
    inner += [match.end() for match in _DESCRIBED.finditer(sentence, start, end)]
    free = (stop for stop in inner if not _NEEDS_TAIL.search(sentence, start, stop))
    return stops + [stop for stop in free if stands_alone(start, stop)]
