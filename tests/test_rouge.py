import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from keygist import KeygistError, __version__, score
from keygist.metrics.report import pair_scores
from keygist.metrics.rouge import METRICS

WORDS = "a b c the boats boat skies sky dying die news generously 3.5 u.s. café , \n \n".split(" ")
TEXTS = st.lists(st.sampled_from(WORDS), max_size=90).map(" ".join)


@pytest.mark.parametrize(
    ("candidate", "reference", "expected"),
    [
        ("小猫吃鱼", "小狗吃鱼", {"rouge1": 3 / 4, "rouge2": 1 / 3, "rougeL": 3 / 4}),
        ("小 猫 吃 鱼", "小狗吃鱼。", {"rouge1": 3 / 4, "rouge2": 1 / 3, "rougeL": 3 / 4}),
        ("新款GPU上市", "旧款gpu停产", {"rouge1": 2 / 5, "rouge2": 1 / 4}),
        ("café", "cafè", {"rouge1": 0}),
        ("мир вам", "мир вам", {"rouge2": 1}),
        (
            "blue bird sings\nred fox runs",
            "red fox runs\nblue bird sings",
            {"rouge1": 1, "rouge2": 0.8, "rougeL": 0.5, "rougeLsum": 1},
        ),
        ("go go go", "go home", {"rouge1": 0.4}),
        ("a b c d e", "a b c d f", {"rouge4": 0.5}),
    ],
)
def test_known_values(candidate, reference, expected):
    found = score([candidate], [reference])
    assert {name: found[name] / 100 for name in expected} == pytest.approx(expected, abs=1e-5)


@settings(max_examples=300)
@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=2))
def test_equal_to_rouge_score(candidate, references):
    theirs = RougeScorer(METRICS, use_stemmer=True).score_multi(references, candidate)
    ours = pair_scores([candidate], [references])[0]
    columns = slice(None) if len(references) == 1 else slice(2, 3)  # tied references share only F1
    assert ours[:, columns] == pytest.approx(np.array(list(theirs.values()))[:, columns])


def test_empty_candidates_stay_in_the_mean():
    assert score(["", "...", "tea time"], ["tea time"] * 3)["rouge1"] == pytest.approx(
        100 / 3, abs=1e-3
    )


def test_long_texts():
    words = [f"w{number}" for number in range(3000)]
    scores = pair_scores([" ".join(words[::2])], [[" ".join(words)]])
    assert scores[0, METRICS.index("rougeL")] == pytest.approx([1, 1 / 2, 2 / 3])


def test_stemming_changes_the_score_and_the_signature():
    stemmed, plain = (
        score(["boats floating"], ["boat floats"], stem=stem) for stem in (True, False)
    )
    assert (stemmed["rouge1"], plain["rouge1"]) == (100, 0)
    assert plain["signature"] == stemmed["signature"].replace("porter", "none")
    assert stemmed["signature"] == (
        "measure:f1|tokens:han-char+word|stem:porter|sentences:newline|refs:1|multi:best"
        f"|ci:95%/1000/seed0|keygist:{__version__}"
    )


def test_the_interval_is_seeded_and_near_the_normal_one():
    pairs = ["a", "b"] * 200, ["a"] * 400
    assert score(*pairs) == score(*pairs)
    assert score(*pairs)["intervals"]["rouge1"] == pytest.approx([45.1, 54.9], abs=0.7)


def test_duc_recall_reads_75_bytes_and_pools_references():
    candidate = "red fox " + "x" * 66 + " runs"
    assert score([candidate], [["red fox runs", "fox"]], duc=True)["rouge1"] == 75


def test_unequal_counts_are_named():
    with pytest.raises(KeygistError, match="2 predictions but 3 references"):
        score(["a", "b"], ["a", "b", "c"])
