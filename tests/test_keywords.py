"""The bundled rankers and plain TextRank, through `keygist.keywords`."""

import math
import os

import pytest
from conftest import CHINESE, ENGLISH, cli
from hypothesis import given
from hypothesis import strategies as st

from keygist import KeygistError, keywords
from keygist.metrics.keywords import score_keywords

each_method = pytest.mark.parametrize("method", ["ranker", "textrank"])


def found(text, **options):
    return [keyword.text for keyword in keywords(text, **options).output]


@each_method
def test_small_cases(method):
    assert found("电池很轻。电池很便宜。", top=1, method=method) == ["电池"]
    assert found("Kiln. kiln. KILN.", method=method) == ["Kiln"]
    assert found("the of and", method=method) == found("", method=method) == []
    assert {"Salt", "marsh"} <= set(found("Salt from the marsh. Boats wait.", method=method))
    assert not any("\n" in each for each in found("# Salt\nMarsh boats wait.", method=method))


@each_method
def test_stop_phrases_are_left_out_but_their_words_are_not(method):
    text = "The press\n  office praised the olive press."
    for option in ("stop", "avoid"):
        phrases = found(text, method=method, **{option: ["Press Office"]})
        assert "olive press" in phrases and not any("office" in each for each in phrases)


@each_method
def test_terms_stay_whole_for_that_call_only(method):
    text, terms = "洛安·米尔在Blue Fern测试QX-7型", ["洛安·米尔", "QX-7型", "Blue Fern"]
    before = found(text, method=method)
    assert all(term in "|".join(found(text, terms=terms, method=method)) for term in terms)
    assert found(text, method=method) == before and "洛安·米尔" not in before
    assert "arm" not in found("给farm供电", terms="arm", method=method)


def test_ties_go_to_the_earlier_phrase_whatever_the_hash_seed():
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        done = cli("keywords", "--method=textrank", stdin="Plum. Pear. Fig.", env=env)
        assert done.stdout == "Plum; Pear; Fig\n"


def test_offsets_fit_the_original_text():
    [gpu] = [k for k in keywords("新款ＧＰＵ上市", terms="gpu").output if k.text == "ＧＰＵ"]
    roofs = next(
        k for k in keywords("Wait… solar roofs work.", words=2).output if "roofs" in k.text
    )
    assert [(gpu.start, gpu.end), (roofs["start"], roofs["end"])] == [(2, 5), (6, 17)]


def test_phrases_not_single_words():
    assert any(" " in each for each in found(ENGLISH, top=3))
    assert any("跨海大桥" in each for each in found(CHINESE, top=3))
    assert not any(" " in each for each in found(ENGLISH, words=1))


def test_datelines_are_no_keywords():
    phrases = "".join(
        found("青川日报讯（记者 林禾）跨海大桥今天通车。") + found("(Reuters) Tolls rose.")
    )
    assert "大桥" in phrases and not any(each in phrases for each in ("日报", "林禾", "Reuters"))


def test_guidance():
    assert "Bergen" in found(ENGLISH, top=1, focus="bergen")[0]
    result = keywords(ENGLISH, top=3, require=["BERGEN", "Oslo fjord"])
    assert (result.output[0].text, len(result.output), result.unmet) == (
        "Bergen",
        3,
        ["Oslo fjord"],
    )
    with pytest.raises(KeygistError, match="unknown option `sentences`"):
        keywords(ENGLISH, sentences=1)


def test_a_title_steers_but_is_never_the_source():
    text = "Trams and ferries were discussed. Ferries and trams need money."
    for wanted in ("trams", "ferries"):
        row = {"title": f"Zebra report on {wanted}", "text": text}
        assert found(row)[0].lower() == wanted and "Zebra" not in str(keywords(row))


PIECES = [*ENGLISH.split()[:30], *CHINESE[:40], " ", " ", "\n", ", ", "**", "ＧＰＵ", "🙂", "İ"]


@each_method
@given(text=st.lists(st.sampled_from(PIECES), max_size=40).map("".join), top=st.integers(1, 9))
def test_keywords_are_distinct_ranked_slices(method, text, top):
    output = keywords(text, top=top, method=method).output
    assert all(text[k.start : k.end] == k.text and math.isfinite(k.score) for k in output)
    assert len({k.text.lower() for k in output}) == len(output) <= top
    assert [k.score for k in output] == sorted((k.score for k in output), reverse=True)


def test_f1_counts_absent_gold_and_short_lists():
    report = score_keywords(
        [["Night Ferries", "night ferry"], ["电池"]], [["night ferry", "toll"], ["电池组"]], 3
    )
    assert report["f1"] == pytest.approx(100 * (2 / 5 + 0) / 2)
