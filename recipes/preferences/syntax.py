"""What an English headline breaks of its source's dependency tree, by spaCy's `en_core_web_sm`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import spacy
from spacy.tokens import Doc, Token

from keygist.features.passage import Passage
from keygist.search.draft import Draft
from keygist.search.writer import Writer

_VERBS, _NOUNS = ("VERB", "AUX"), ("NOUN", "PROPN")
_MODIFIERS = {"compound", "amod", "nummod", "nmod"}
_UNFINISHED = _MODIFIERS | {"poss", "det", "aux", "prep", "mark", "nsubj", "nsubjpass"}
# Costs are in the log-odds of search.doubt. These are for a kept word's lost dependants.
_NEEDED = dict.fromkeys(("dobj", "attr", "acomp", "xcomp", "ccomp", "oprd", "pobj", "pcomp"), 0.7)
_NEEDED |= {"nsubj": 0.8, "nsubjpass": 0.8, "neg": 2.0, "prt": 0.5}
_OF, _VOICE, _NO_VERB, _OPEN_END, _BACKWARDS, _SENTENCE, _NEW_VERB = 0.4, 1, 0.7, 0.3, 0.5, 0.6, 0.4


class Parser:
    def __init__(self) -> None:
        self._pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])

    def __call__(self, passages: Iterable[Passage]) -> Iterator[Doc]:
        return self._pipeline.pipe(each.text[: each.tokens[-1].end] for each in passages)


def syntax_faults(draft: Draft, writer: Writer, source: Doc) -> float:
    origins = list(_origins(draft, writer, source))
    if not origins:
        return _NO_VERB
    order, written = [word for word, _ in origins], dict(origins)
    touched = {*order, *(above for word in order for above in word.ancestors)}
    cost = sum(_passing_over(head, written, touched) for head in touched - written.keys())
    for word, key in written.items():
        cost += sum(_losing(child) for child in word.children if child not in touched)
        passive = any(child.dep_ == "auxpass" for child in word.children)
        cost += _VOICE * (passive and key.endswith("s"))
        cost += _NEW_VERB * (word.pos_ == "VERB" and key[:4] != word.lower_[:4] and key != "says")
    cost += _SENTENCE * (sum(word.head == word for word in touched) - 1)
    cost += _BACKWARDS * sum(right.i < left.i for left, right in pairwise(order))
    cost += _NO_VERB * all(word.pos_ not in _VERBS for word in order)
    return cost + _OPEN_END * (order[-1].dep_ in _UNFINISHED)


def _origins(draft: Draft, writer: Writer, source: Doc) -> Iterator[tuple[Token, str]]:
    """The source words that the draft copies, inflects or rewords, each with its form there."""

    def words_at(position: int) -> Sequence[Token]:
        token = writer.passage.tokens[position]
        return source.char_span(token.start, token.end, alignment_mode="expand") or source[-1:]

    steps = list(draft.lineage())[::-1]
    for step, position in zip(steps, writer.align(steps), strict=True):
        key = step.keys[-1]
        if key[0].isalnum() and position is not None:
            yield from ((word, key) for word in words_at(position))
        elif key[0].isalnum() and len(key) > 3:
            attended = words_at(step.alignment.argmax())[-1]
            stems = ("said", "told") if key == "says" else (key[:4],)
            forms = [word for word in source if word.lower_[:4] in stems and not word.is_punct]
            if forms or attended.pos_ == "VERB":
                yield min(forms, key=lambda word: abs(word.i - attended.i), default=attended), key


def _passing_over(head: Token, written: dict[Token, str], touched: set[Token]) -> float:
    """The cost of dropping a word and keeping some of what hangs from it."""
    kept = [child.dep_ for child in head.children if child in touched]
    if head.pos_ in _NOUNS:
        return 0 if "appos" in kept else 0.1 if _MODIFIERS.issuperset(kept) else 0.5
    if head.pos_ not in _VERBS:
        return 0
    if len(kept) > 1 or any(above in written for above in head.ancestors):
        return 0.2 if head.pos_ == "AUX" else 0.6
    return 0 if kept[0] in ("ccomp", "conj") else 0.4


def _losing(child: Token) -> float:
    if child.dep_ == "prep":
        return _OF * (child.lower_ == "of")
    return 0 if child.pos_ == "PRON" and "subj" in child.dep_ else _NEEDED.get(child.dep_, 0)
