from decimal import Decimal
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keygist.features.tokenizer import Tokenizer, learn_subwords
from keygist.text.numbers import find_numbers
from keygist.text.script import detect_language, fold, is_traditional
from keygist.text.sentences import split_sentences
from keygist.text.terms import Terms
from keygist.text.textrank import rank

MIXED = st.text("ab Z.,'\"-3９İßﬁ…é\u0301🙂\r\n\t\u200b桥橋修好了。“”（", max_size=60)


def split_words(text, terms=()):
    return list(Terms(terms).words(fold(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("新款GPU今天上市。价格未定。", ["新款GPU今天上市。", "价格未定。"]),
        ("她说：“门开了。”大家进去了。", ["她说：“门开了。”", "大家进去了。"]),
        (
            'Dr. Vale paid $3.50. "It works." We left.',
            ["Dr. Vale paid $3.50.", '"It works."', "We left."],
        ),
        (
            "Harbour news\r\nThe ferry\r\nleft at dawn.",
            ["Harbour news", "The ferry\r\nleft at dawn."],
        ),
        (" \n ", []),
    ],
)
def test_sentences(text, expected):
    assert [text[start:end] for start, end in split_sentences(text)] == expected


def test_offsets_count_code_points_of_the_original():
    assert split_sentences("🙂 Tea is hot.\r\n  Ice is cold.") == [(0, 13), (17, 29)]
    assert [(w.start, w.end) for w in split_words("新款ＧＰＵ上市") if w.text == "gpu"] == [(2, 5)]
    words = split_words("Wait… solar roofs work.", ["solar roofs"])
    assert [(w.start, w.end) for w in words if w.text == "solar roofs"] == [(6, 17)]


@given(MIXED)
def test_words_and_sentences_cover_the_text_in_order(text):
    folded = fold(text)
    assert len(folded) == len(text)
    words = split_words(text)
    assert all(folded[word.start : word.end] == word.text for word in words)
    assert "".join(word.text for word in words) == "".join(folded.split())
    spans = split_sentences(text)
    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())


def test_user_terms_stay_whole_and_affect_only_their_own_call():
    text = "洛安·米尔在Blue Fern测试QX-7型"
    before = split_words(text)
    words = split_words(text, ["洛安·米尔", "QX-7型", "Blue Fern"])
    assert [text[w.start : w.end] for w in words] == [
        "洛安·米尔",
        "在",
        "Blue Fern",
        "测试",
        "QX-7型",
    ]
    assert split_words(text) == before != words
    assert "farm" in [word.text for word in split_words("给farm供电", ["arm"])]


def test_token_units():
    assert Tokenizer("character").keys("湖水很清") == ["湖", "水", "很", "清"]
    assert Tokenizer("word").keys("湖水很清")[0] == "湖水"
    assert Tokenizer("character").keys("U.S. firm's COVID-19 bill: $3.5m") == [
        *("u.s.", "firm", "'s", "covid-19", "bill", ":", "$", "3.5m")
    ]
    subwords = Tokenizer("subword", learn_subwords(["sun set sun set"], 30))
    assert subwords.keys("Sunset, ж") == ["sun", "##set", ",", "ж"]


def test_language_and_script():
    assert detect_language("新款GPU今天上市") == "zh"
    assert detect_language("The word 桥 means a bridge") == "en"
    assert is_traditional("颱風過後，橋樑已經修好")
    assert not is_traditional("乾隆年间的桥梁已经修好")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("three boats, twenty-five pears and 1,200.5 tons", [3, 25, "1200.5"]),
        ("$5m, 2.5 billion, two hundred thousand, the 3rd", [5e6, 2.5e9, 2e5, 3]),
        ("1.2万和12000，三万五千，3000多万，1.5万亿", [12000, 12000, 35000, 3e7, 1.5e12]),
        ("十五人，两名，一百零五个，二〇二四年，五成", [15, 2, 105, 2024, 50]),
        ("covid-19, a380, someone, 四川统一, 一起", []),
        ("5 more ferries won 2-1", [5, 2, 1]),
    ],
)
def test_numbers_by_value(text, values):
    assert [number.value for number in find_numbers(fold(text))] == list(map(Decimal, values))


def test_textrank_on_a_path():
    assert rank(3, np.array([0, 1]), np.array([1, 2])) == pytest.approx(
        [0.7703, 1.4595, 0.7703], abs=1e-3
    )
