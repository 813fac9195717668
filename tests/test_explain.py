import json
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import CHINESE, ENGLISH, GENERATORS, ROOT, cli, write_rows

import keygist

TEXT = "Today Mira sold some kites. It was cold."
GATED = ("cgu", "cgu-pointer", "coselective", "guided")
KEYED = ("kign", "coselective", "guided")


def labels(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("variant", GENERATORS)
def test_each_architecture_shows_the_weights_that_it_has(trained, variant):
    found = keygist.explain(TEXT, model=trained(variant))
    assert found.output == str(keygist.headline(TEXT, model=trained(variant)))
    assert found.tokens == found.output.split() and min(found.probability) > 0.1
    assert [TEXT[token.start : token.end] for token in found.source] == [
        token.text for token in found.source
    ]
    assert np.shape(found.attention) == (len(found.tokens), len(found.source))
    assert np.sum(found.attention, 1) == pytest.approx(1, abs=2e-3)
    assert (found.copy is None) == (variant in ("abs", "seq2seq", "cgu"))
    for weights, has in ((found.gate, variant in GATED), (found.keywords, variant in KEYED)):
        assert (weights is not None) == has
        assert not has or (
            len(weights) == len(found.source) and 0 <= min(weights) < max(weights) <= 1
        )


@pytest.mark.parametrize("variant", ["pointer", "copynet", "coselective"])
def test_a_new_names_probability_is_its_copy_weight(trained, variant):
    found = keygist.explain("Today Zorb sold some kites.", model=trained(variant))
    assert found.tokens[0] == found.source[1].text == "Zorb"
    assert found.copy[0][1] == pytest.approx(found.probability[0], abs=2e-4)


def test_guidance_and_a_given_text_are_followed():
    options = {"require": "diesel", "chars": 40}
    assert keygist.explain(ENGLISH, **options).output == str(keygist.headline(ENGLISH, **options))
    given = keygist.explain(CHINESE, given="大桥通车")
    assert given.tokens == list("大桥通车")
    assert given.source[np.argmax(given.attention[1])].text == "桥"


def test_the_command_draws_chinese_labels_as_text(tmp_path):
    done = cli("explain", ROOT / "examples/bridge-zh.txt", "--json", "-o", tmp_path / "map.svg")
    found = json.loads(done.stdout)
    assert found | {"id": 1} == keygist.explain(CHINESE).to_dict()
    drawn = labels((tmp_path / "map.svg").read_text("utf-8"))
    assert {found["output"], "gate", "copy", *(t["text"] for t in found["source"])} <= set(drawn)


def test_markup_in_a_document_stays_text():
    text = 'Rain <script>alert("x")</script> fell & \x02 \ufffe roads closed.'
    svg = keygist.heat_map(keygist.explain(text, given="<script>rain</script> \x02"))
    assert "<script" not in svg and {"<", "&", "script"} <= set(labels(svg))


def test_the_command_takes_one_row_and_names_what_is_wrong(tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": " "}, {"text": ENGLISH}])
    assert cli("explain", rows, "--row=2").stdout.startswith(f"{keygist.headline(ENGLISH)}\n")
    for options, message in [
        ([], "choose one with --row"),
        (["--row=1"], "row 1 has no words"),
        (["--row=3"], "no row 3"),
        (["--row=2", "--model=summary-en"], "is for `summarize`"),
        (["--row=2", "-o", tmp_path / "map.png"], "written as .svg"),
    ]:
        done = cli("explain", rows, *options)
        assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_a_folder_whose_graphs_give_no_copy_weights_shows_its_attention():
    found = keygist.explain(TEXT, model=ROOT / "tests/fixtures/format-1")
    assert len(found.attention) == len(found.tokens) > 0 and found.copy is None
