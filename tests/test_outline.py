"""Sections, boilerplate and markup in plain text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keygist.extraction.excerpt import Excerpt
from keygist.text.document import Document, joined
from keygist.text.headings import Role, role_of
from keygist.text.outline import Kind, outline
from keygist.text.sentences import split_sentences


def body(text):
    shape = outline(Document(text))
    return [Excerpt(shape.text, [each[:2]]).text() for each in shape.of_kind(Kind.BODY)]


@pytest.mark.parametrize(
    ("line", "role"),
    [
        ("## Results", Role.RESULTS),
        ("Our plan\n========", Role.OTHER),
        ("2.1 Study design", Role.METHODS),
        ("IV. Concluding remarks", Role.CONCLUSION),
        ("Chapter 3", Role.OTHER),
        ("INTRODUCTION", Role.INTRODUCTION),
        ("一、基本情况", Role.OTHER),
        ("（二）研究方法", Role.METHODS),
        ("第二章 结论", Role.CONCLUSION),
        ("3.2 实验结果", Role.RESULTS),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_headings_open_sections(line, role, newline):
    shape = outline(Document(f"Fog came.\n{line}\nIt lifted. We left.".replace("\n", newline)))
    assert [each.section for each in shape.of_kind(Kind.BODY)] == [0, 1, 1]
    assert role_of(shape.headings[1]) == role


@pytest.mark.parametrize(
    "text",
    [
        "新款GPU今天上市。\n价格未定。",
        "Steps:\n1. Open the gate\n2. Bring water\n3. Leave",
        "The council met and\n20 Members of it\nvoted for the plan.",
        "Rain fell.\n一、桥修好了，今天通车。\n路也通了。",
    ],
)
def test_lists_and_wrapped_lines_are_no_headings(text):
    assert outline(Document(text)).headings == []


def test_without_headings_paragraphs_are_sections():
    sections = [each.section for each in outline(Document("A cat. A dog.\n\nA hen.")).sentences]
    assert sections[0] == sections[1] != sections[2]


def test_references_credits_and_labels_are_not_body():
    text = (
        "Ferry news\nBy Mira Tolk\n\nThe ferry left at noon with all its cars. "
        "Scroll down for video. The copyright case over its name goes on.\nFigure 2. The ferry.\n"
        "© 2026 Gazette. All rights reserved.\n\nReferences\nFinch, O. The ferry. 2021.\n\n"
        "# Update\nIt came back."
    )
    assert body(text) == [
        "The ferry left at noon with all its cars.",
        "The copyright case over its name goes on.",
        "It came back.",
    ]
    assert body("桥修好了。\n（责任编辑：林禾）\n参考文献\n林禾. 桥梁研究. 2020.") == ["桥修好了。"]
    given = outline(joined([("Plan", "Go now."), ("References", "Finch wrote it.")]))
    assert [each.kind for each in given.sentences] == [Kind.BODY, Kind.BOILERPLATE]


def test_a_table_of_contents_ends_where_prose_begins():
    text = (
        "A note on ferries.\n\nContents\nBoats\nTolls\n\nThe night ferry left. The tolls stay flat."
    )
    assert body(text) == ["A note on ferries.", "The night ferry left.", "The tolls stay flat."]


def test_references_need_no_heading():
    text = "Washington, D.C., has a ferry.\nFinch, O., & Tolk, M. (2021). Ferries. Boats, 4."
    assert body(text) == ["Washington, D.C., has a ferry."]


def test_markdown_markup_is_hidden_and_arithmetic_is_not():
    text = (
        "---\ntitle: x\n---\nSee **the [map](https://a.invalid/b_(c))**, then *run* `go`."
        "![pic](a.png)\n\n```sh\n# not a heading\nrm it.\n```\n\n"
        "- Take 2 * 3 * 4 or snake_case_name.\n| a | b |"
    )
    assert body(text) == ["See the map, then run go.", "Take 2 * 3 * 4 or snake_case_name."]


def test_an_open_quote_does_not_swallow_the_document():
    text = '"The ferry left. ' + "It was cold on deck. " * 2000 + 'We came home." Tea followed.'
    assert max(end - start for start, end in split_sentences(text)) < 40


@given(st.text(st.sampled_from('Ab 1.。!"“”桥、一#*`[]()\n\r-=|'), max_size=80))
def test_sentences_are_ordered_and_never_empty(text):
    shape = outline(Document(text))
    edges = [edge for each in shape.sentences for edge in each[:2]]
    assert edges == sorted(edges) and len(shape.text) == len(text)
    assert all(Excerpt(shape.text, [each[:2]]).text() for each in shape.sentences)
