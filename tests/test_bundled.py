"""Promises that must hold on the real models, whatever they would like to write."""

import re

import pytest
from conftest import CHINESE, ENGLISH
from hypothesis import given, settings
from hypothesis import strategies as st

from keygist import KeygistError, headline
from keygist.runtime.folder import BUNDLED
from keygist.text.script import fold, is_traditional, to_traditional
from keygist.text.words import find_phrase, iter_words


def words_of(text):
    return sorted({text[w.start : w.end] for w in iter_words(fold(text)) if w.text.isalnum()})


def has(output, phrase):
    return find_phrase(fold(output), fold(phrase)) >= 0


@st.composite
def guided_requests(draw):
    text = draw(st.sampled_from([CHINESE, ENGLISH]))
    words = st.lists(
        st.sampled_from([*words_of(text), "Zorb", "QX-7", "熊猫"]), max_size=2, unique=True
    )
    return text, {
        "require": draw(words),
        "avoid": draw(words),
        "chars": draw(st.none() | st.integers(1, 60)),
    }


@given(guided_requests())
def test_length_avoid_and_require_hold_together(request):
    text, options = request
    try:
        result = headline(text, **options)
    except KeygistError as error:
        assert re.search("conflicts|longer than", str(error))
        return
    assert len(result.output) <= (options["chars"] or 200)
    assert not any(has(result.output, phrase) for phrase in options["avoid"])
    assert result.unmet == [p for p in options["require"] if not has(result.output, p)]
    if (options["chars"] or 200) > len("  ".join(options["require"])):
        assert not result.unmet


@settings(max_examples=150)
@given(st.text("ab Zq.,'\"-3９İßﬁ…é\u0301🙂\r\n\t\u200b\0<#桥橋修好了万。“”（", max_size=40))
def test_any_text_gives_one_line_whose_spans_are_the_sources(text):
    result = headline(text)
    assert len(result.output.splitlines()) <= 1 and "<unk>" not in result.output
    for span in result.spans:
        assert fold(result.output[span.start : span.end]) == fold(
            text[span.source_start : span.source_end]
        )


def test_headlines_are_about_the_text():
    chinese, english = map(str, headline([CHINESE, ENGLISH]))
    assert "大桥" in chinese and "通车" in chinese
    assert "Norway" in english and "ferr" in english


@pytest.mark.parametrize(("text", "word"), [(CHINESE, "通行费"), (ENGLISH, "jobs")])
def test_focus_brings_a_word_in(text, word):
    assert word not in headline(text).output
    assert word in headline(text, focus=word).output
    assert headline(text, focus="walrus") == headline(text)


@pytest.mark.parametrize(("text", "chars"), [(CHINESE, 12), (ENGLISH, 40)])
def test_a_limit_gives_a_shorter_headline_not_a_cut_one(text, chars):
    result = headline(text, chars=chars)
    assert chars / 2 < len(result.output) <= chars < len(headline(text).output)
    assert not (result.cut or result.fallback)


@pytest.mark.parametrize(
    "text", ["Hello", "Fog lifted.", "The shop is shut.", "桥修好了。", "你好", "Cafe\u0301"]
)
def test_a_short_text_is_not_padded(text):
    assert 0 < len(headline(text).output) <= len(text)


def test_traditional_in_gives_traditional_out():
    output = headline(to_traditional(CHINESE)).output
    assert is_traditional(output)
    assert fold(output) == fold(headline(CHINESE).output)


def test_titles_and_references_are_never_read():
    row = {"text": ENGLISH, "title": "Walrus", "summary": "Walrus", "keywords": ["Bergen"]}
    assert headline(row) == headline(ENGLISH)


def test_a_bad_document_raises_alone_and_is_reported_in_a_batch():
    with pytest.raises(KeygistError, match="not NoneType"):
        headline(None)
    first, second = headline(iter(["\ud800", ENGLISH]))
    assert "row 1" in first.error and second.output == headline(ENGLISH).output


@pytest.mark.parametrize(
    "text", ["山" * 100_000, "a" * 100_000, "9" * 100_000, "Nothing changed. " * 20_000], ids=len
)
def test_a_huge_repetitive_text_gives_a_short_line(text):
    result = headline(text, require="dam")
    assert has(result.output, "dam") and len(result.output) < 1000 and result.condensed


def test_bundled_models_are_small():
    sizes = [path.stat().st_size for path in BUNDLED.glob("*/*")]
    assert sum(sizes) < 30e6 and max(sizes) < 16 * 2**20
