"""Topic graphs, and comments sampled from them."""

import json
import random
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import CHINESE, ENGLISH, cli, posts, write_rows
from hypothesis import given
from hypothesis import strategies as st
from scripted import scripted

import keygist
from keygist import KeygistError
from keygist.metrics.comments import score_comments
from keygist.search.guidance import Guidance, Request
from keygist.text.document import Document

POST = {
    "title": "Kites",
    "text": "Ann Vale sells kites. So it is. Kites need wind. Wind lifts kites.",
}
SENTENCES = [
    "Boats wait.",
    "So it is.",
    "We met Ann Vale.",
    "大桥通车了。",
    "是的。",
    "约翰逊参观大桥。",
]


@pytest.fixture(scope="module")
def folder(structured):
    return structured("graph2seq")


def edges_of(graph):
    names = [vertex["text"].lower() for vertex in graph["vertices"]]
    return {(names[e["from"]], names[e["to"]]): e["weight"] for e in graph["edges"]}


def test_keywords_hold_their_sentences_and_shared_ones_join_them():
    graph = keygist.graph(POST)
    held = {(v["kind"], v["text"]): v["sentences"] for v in graph["vertices"]}
    assert held["title", "Kites"] == [] and held["empty", ""] == [1]
    assert held["keyword", "Ann Vale"] == [0] and held["keyword", "kites"] == [0, 2, 3]
    assert (edges_of(graph)["kites", "wind"], edges_of(graph)["ann vale", "kites"]) == (2, 1)
    assert ("ann vale", "wind") not in edges_of(graph)
    cosines = edges_of(keygist.graph(POST, edges="tfidf"))
    assert (
        cosines["ann vale", "sells"] == 1 > cosines["kites", "wind"] > cosines["ann vale", "wind"]
    )


def test_a_word_of_the_title_stays_a_keyword_among_off_topic_sentences():
    text = "Lanterns glow. " + f"{ENGLISH} " * 2

    def names(title):
        return [v["text"] for v in keygist.graph({"title": title, "text": text})["vertices"][1:]]

    assert "glow" in names("They glow") and "glow" not in names("So it is")


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=8), st.sampled_from(["", "Boats"]))
def test_every_sentence_is_held_and_empty_has_just_those_without_a_keyword(sentences, title):
    text = "\n\n".join(sentences)
    graph = keygist.graph({"title": title, "text": text})
    assert [text[each["start"] : each["end"]] for each in graph["sentences"]] == sentences
    keywords = [vertex for vertex in graph["vertices"] if vertex["kind"] == "keyword"]
    for vertex in keywords:
        assert vertex["sentences"] == [n for n, s in enumerate(sentences) if vertex["text"] in s]
    empty = [n for v in graph["vertices"] if v["kind"] == "empty" for n in v["sentences"]]
    bare = [n for n, s in enumerate(sentences) if not any(v["text"] in s for v in keywords)]
    assert empty == bare


def test_the_graph_command_prints_json_and_draws_text_as_text(tmp_path):
    row = {"title": "<script>&\x01", "text": CHINESE}
    done = cli("graph", "--focus=两岸", "-o", tmp_path / "g.svg", stdin=json.dumps(row))
    graph = json.loads(done.stdout)
    assert graph == keygist.graph(row, focus="两岸") != keygist.graph(row)
    picture = ElementTree.parse(tmp_path / "g.svg")
    labels = {item.text for item in picture.iterfind(".//{*}text")}
    assert {"<script>&", "两岸", "大桥"} <= labels
    assert len(picture.findall(".//{*}line")) == len(graph["edges"])


def test_comments_differ_copy_keywords_and_are_marked_as_generated(folder):
    rows = posts(10, 3)
    results = keygist.comment(rows, model=folder, count=3)
    written = [[result.output, *result.alternatives] for result in results]
    assert all(len(set(own)) == 3 for own in written)
    right = sum(t in row["comments"] for own, row in zip(written, rows, strict=True) for t in own)
    assert right >= 26
    assert any(result.spans for result in results)
    for result, row in zip(results, rows, strict=True):
        assert result.to_dict()["generated"] is True
        for span in result.spans:
            piece = row["text"][span.source_start : span.source_end]
            assert result.output[span.start : span.end] == piece
    assert "generated" not in keygist.headline(ENGLISH).to_dict()


def test_a_sample_depends_on_the_seed_and_the_article_alone(folder):
    rows = [*posts(12, 3), {"text": ""}, {"text": ENGLISH, "require": ["Bergen"]}, {"text": "Oh."}]
    states = random.getstate(), np.random.get_state()[1].tolist()

    def outputs(documents, **options):
        return [str(r) for r in keygist.comment(documents, model=folder, **options)]

    together = outputs(rows, seed=7)
    assert together == [outputs([row], seed=7)[0] for row in rows]
    assert together == outputs(rows[::-1], seed=7, count=2)[::-1] != outputs(rows, seed=8)
    assert outputs(rows, seed=1, temperature=0) == outputs(rows, seed=2, temperature=0)
    assert states == (random.getstate(), np.random.get_state()[1].tolist())


def test_a_beam_of_one_draws_at_the_tempered_probabilities():
    model = scripted({"tea": 0.6, "rum": 0.3, "gin": 0.1}, beam=1)
    requests = [Request(n, Document(f"Drink {n}."), Guidance()) for n in range(1500)]
    counts = Counter(str(r).lower() for r in model.generate(requests, temperature=0.5))
    shares = [counts[word] / len(requests) for word in ("tea", "rum", "gin")]
    assert shares == pytest.approx(np.array([36, 9, 1]) / 46, abs=0.03)


def test_guidance_holds_for_every_sample(folder):
    options = {"require": ["Quill"], "avoid": ["great"], "words": 4, "count": 2, "beam": 1}
    for result in keygist.comment(posts(6, 3), model=folder, **options):
        for text in (result.output, *result.alternatives):
            assert "Quill" in text and "great" not in text and len(text.split()) <= 4


def test_the_command_never_reads_the_comments_and_marks_its_file(folder, tmp_path):
    rows = posts(3, 3)
    path = write_rows(tmp_path / "rows.jsonl", [row | {"comments": 5} for row in rows])
    done = cli("comment", path, "--model", folder, "--seed=7", "-o", tmp_path / "out.csv")
    header, *lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert (done.stderr, header) == ("", "id,title,text,comments,output,generated")
    wanted = keygist.comment(rows, model=folder, seed=7)
    assert [line.split(",")[-2:] for line in lines] == [[str(r), "True"] for r in wanted]
    assert "keygist train graph2seq --train" in cli("comment", path).stderr


@pytest.mark.parametrize("options", [{"seed": -1}, {"temperature": "hot"}, {"temperature": np.nan}])
def test_bad_options(folder, options):
    with pytest.raises(KeygistError, match=next(iter(options))):
        keygist.comment("Text.", model=folder, **options)


def test_evaluate_finds_an_articles_own_comments_likelier(folder, tmp_path):
    rows = posts(8, 4)
    swapped = [a | {"comments": b["comments"]} for a, b in zip(rows, rows[::-1], strict=True)]
    own, other = (
        keygist.evaluate(folder, write_rows(tmp_path / "rows.jsonl", each))
        for each in (rows, swapped)
    )
    assert 1 < own["perplexity"] < 2 < other["perplexity"]
    assert own["hits"] == own["baseline"]["hits"] == 100 > other["baseline"]["hits"]
    assert "distinct2" in cli("evaluate", folder, tmp_path / "rows.jsonl").stdout
    with pytest.raises(KeygistError, match="row 1: no `comments` field"):
        keygist.evaluate(folder, write_rows(tmp_path / "rows.jsonl", [POST | {"summary": "Kites"}]))


def test_the_measures_of_comments():
    likelihoods = np.array([[-np.log(4), 1], [-np.log(2), 2]] * 2)
    report = score_comments(
        ["加油加油", "加油加油", "The party", "大桥"], [["art", "大桥"]] * 4, likelihoods
    )
    wanted = {"perplexity": 2, "hits": 25, "distinct2": 50, "commonest": 50}
    assert {name: report[name] for name in wanted} == wanted
