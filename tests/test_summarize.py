"""The bundled extractive models, through `keygist.summarize`."""

import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import CHINESE, ENGLISH, ROOT
from hypothesis import given
from hypothesis import strategies as st

import keygist
from keygist import KeygistError, summarize
from keygist.extraction.asides import find_asides
from keygist.search.limits import Limit
from keygist.text.script import fold

REPORT = (ROOT / "examples/library-en.md").read_text("utf-8")
MARKET = (ROOT / "examples/market-zh.txt").read_text("utf-8")
BUSES = "Buses run daily. Buses run late. The tram is closed."


def check_spans(result, text):
    """The output is its spans, in source order, and the white space between them."""
    pieces = [text[span.source_start : span.source_end] for span in result.spans]
    assert [result.output[s.start : s.end].lower() for s in result.spans] == [
        p.lower() for p in pieces
    ]
    assert "".join("".join(pieces).split()).lower() == "".join(result.output.split()).lower()
    edges = [edge for span in result.spans for edge in (span.source_start, span.source_end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("The shop is shut.", {"sentences": 3}, "The shop is shut."),
        ("桥修好了", {"sentences": 3}, "桥修好了"),
        ("", {"sentences": 3}, ""),
        (" \n\t", {"sentences": 3}, ""),
        (
            "The old harbour bridge reopened on Monday. Tolls stay flat.",
            {"words": 5},
            "Tolls stay flat.",
        ),
        ("桥修好了。今天早上通车。", {"chars": 6}, "桥修好了。"),
        ("桥修好了。今天早上通车。", {"chars": 12}, "桥修好了。今天早上通车。"),
        ("Gates open. Gates open. Bring water.", {"sentences": 2}, "Gates open. Bring water."),
        ("Gates open. Gates  open.", {"sentences": 2}, "Gates open."),
        (BUSES, {"sentences": 3}, BUSES),
        (BUSES, {"sentences": 1, "require": "tram"}, "The tram is closed."),
        (BUSES, {"sentences": 1, "focus": "trams"}, "The tram is closed."),
        (BUSES, {"sentences": 3, "avoid": ["BUSES", "ram"]}, "The tram is closed."),
        (BUSES, {"sentences": 1, "require": ["run", ["ferry", "late"]]}, "Buses run late."),
        ("- Open the gate\n- Bring water", {"sentences": 2}, "Open the gate\nBring water"),
    ],
)
def test_small_cases(text, options, expected):
    result = summarize(text, **options)
    assert (result.output, result.unmet, result.cut) == (expected, [], False)


def test_a_required_phrase_that_the_source_lacks_is_unmet():
    result = summarize(BUSES, sentences=1, require=["tram", "ferry"])
    assert (result.output, result.unmet) == ("The tram is closed.", ["ferry"])


def test_required_phrases_share_a_tight_limit_and_reach_past_the_body():
    text = (
        "The night ferry to the islands left on time with every seat sold. A ferry sank. Trams ran."
    )
    assert summarize(text, words=14, require=["ferry", "trams"]).unmet == []
    assert "林禾" in summarize(MARKET, require="林禾").output


def test_spans_fit_the_original_text():
    text = "🙂 Tea is hot.\r\n  Ice is cold."
    spans = summarize(text, sentences=2).spans
    assert [(span.source_start, span.source_end) for span in spans] == [(0, 13), (17, 29)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "After the storm passed, the old harbour bridge reopened.",
            {"words": 6},
            "After the storm passed",
        ),
        ("Roads closed across the county.", {"words": 4}, "Roads closed across"),
        (
            "Rain fell all night, so the tram is closed.",
            {"words": 5, "require": "closed"},
            "So the tram is closed",
        ),
        ("大桥今天修好了，明天早上正式通车。", {"chars": 10}, "大桥今天修好了"),
    ],
)
def test_when_no_sentence_fits_one_is_cut(text, options, expected):
    result = summarize(text, **options)
    assert (result.output, result.cut) == (expected, True)


def test_a_report_gives_its_findings_and_none_of_its_furniture():
    everything = summarize(REPORT, sentences=99).output
    assert "rose by 31%, while" in everything and "\n" not in everything
    assert not any(junk in everything for junk in ("#", "*", "Aldermoor Papers", "Results"))
    assert "late opening" in summarize(REPORT).output.lower()
    chinese = summarize(MARKET, sentences=99).output
    assert (
        "改造" in summarize(MARKET).output and "责任编辑" not in chinese and "三、" not in chinese
    )


@pytest.mark.parametrize(
    ("old", "new"), [(" ", "\xa0"), ("\n", "\r\n"), ("## Results", "\x1b[1m## Results\x1b[0m")]
)
def test_spacing_and_colours_change_nothing(old, new):
    assert str(summarize(REPORT.replace(old, new), sentences=5)) == str(
        summarize(REPORT, sentences=5)
    )


def test_focus_finds_a_topic_by_related_words():
    text = (
        "The town held its spring fair on Saturday, drawing record crowds to the market square. "
        "The fair had forty stalls. A patient with a viral infection was treated in hospital. "
        "The band played until dusk."
    )
    assert "hospital" not in summarize(text, sentences=1).output
    assert "hospital" in summarize(text, sentences=1, focus=["doctors", "disease"]).output


def test_a_short_story_is_summed_up_by_its_lead():
    assert summarize(ENGLISH).output.startswith("Norway's largest ferry operator")
    assert "通车" in summarize(CHINESE).output


def made_up(sentences):
    rng = random.Random(0)
    words = ["".join(rng.choices("bdgkmt" + "aeiou", k=5)) for _ in range(3000)]
    return " ".join(" ".join(rng.choices(words, k=8)).capitalize() + "." for _ in range(sentences))


def test_the_default_length_grows_with_the_document():
    assert [len(summarize(made_up(size)).spans) for size in (5, 80, 500, 5000)] == [1, 3, 8, 15]


@pytest.mark.parametrize("job", [summarize, keygist.keywords])
def test_memory_grows_with_the_input_and_no_faster(job):
    peaks = []
    for text in (made_up(2000), made_up(2000), made_up(4000)):  # the first fills the caches
        tracemalloc.start()
        assert job(text).output
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 3 * peaks[1]
    assert len(str(job("山" * 100_000))) < 2000


def test_a_long_summary_of_a_long_text():
    assert len(summarize(made_up(20_000), sentences=10_000).spans) == 10_000


def test_results_do_not_depend_on_the_batch_or_the_thread():
    texts = ["Fog lifted.", REPORT, "", MARKET] * 3
    for job in (summarize, keygist.keywords):
        with ThreadPoolExecutor(3) as pool:
            alone = [result.output for result in pool.map(job, texts)]
        assert [result.output for result in job(texts)] == alone


def test_alternatives_differ():
    result = summarize(REPORT, count=3, require="Heating")
    outputs = {result.output, *result.alternatives}
    assert len(outputs) == 3 and all("Heating" in output for output in outputs)


def test_references_are_never_read():
    row = {"text": REPORT, "summary": "Heating", "keywords": ["bus"]}
    assert summarize(row) == summarize(REPORT) and keygist.keywords(row) == keygist.keywords(REPORT)


PIECES = [
    *(ENGLISH + " " + CHINESE).replace("，", "， ").split(),
    "\n",
    "\n\n# ",
    "**",
    "(",
    ")",
    '"',
    ". ",
    "。",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=50).map(" ".join),
    st.sampled_from(["sentences", "words", "chars"]),
    st.integers(1, 60),
    st.booleans(),
)
def test_any_text_keeps_its_words_the_limit_and_the_ban(text, unit, most, compress):
    result = summarize(text, avoid="the", compress=compress, **{unit: most})
    check_spans(result, text)
    assert "the" not in result.output.lower().split()
    if unit != "sentences":
        assert Limit(unit, most).size(fold(result.output), ()) <= most


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("However, the bridge (built in 1920) was closed.", "the bridge was closed."),
        ("Mira Tolk, who runs the ferry, said it will sail.", "mira tolk said it will sail."),
        (
            "The harbour board raised its tolls on Monday, angering drivers.",
            "the harbour board raised its tolls.",
        ),
        ("据悉，青川湾跨海大桥将于下月正式通车，全长12公里。", "青川湾跨海大桥将于下月正式通车。"),
        ("Mira Tolk, 41, of Bergen, sailed home.", "mira tolk sailed home."),
        *(
            (kept, fold(kept))
            for kept in [
                "If the fog lifts, the night ferry will sail.",
                "The harbour board raised its tolls, but not for buses.",
                "The mayor took the harbour money, police said.",
                "They bought a cat, a dog, and a hen.",
                "The farmer bought a cat, a dog and a hen.",
                "It has been a very old and not completely safe bridge since last week.",
                "The harbour master was not fired because of the crash.",
                "The man who fled the harbour after the crash was held.",
                'She said "we will sail, which is (very) brave."',
                "虽然青川湾跨海大桥已经全部修好，车辆仍然不能通行。",
                "青川湾跨海大桥已经全部修好，但车辆仍然不能通行。",
            ]
        ),
    ],
)
def test_asides_leave_the_claim_whole(sentence, expected):
    gone = {index for span in find_asides(fold(sentence)) for index in range(*span)}
    assert "".join(c for i, c in enumerate(fold(sentence)) if i not in gone).strip() == expected


def test_compress_deletes_and_keeps_what_is_required():
    text = "Meanwhile, the harbour bridge (built in 1920) has reopened to cars, lorries and buses."
    short = summarize(text, compress=True)
    assert short.output == "The harbour bridge has reopened to cars, lorries and buses."
    check_spans(short, text)
    assert (
        summarize("Bergen (NTB)The ferry left.", compress=True).output == "Bergen The ferry left."
    )
    assert "(built in 1920)" in summarize(text, compress=True, require="1920").output


def test_together_gives_origins_and_says_a_thing_once():
    rows = [
        {"id": "a", "text": "The harbour bridge reopened on Monday. Tolls stay flat."},
        {"id": "b", "text": "The harbour bridge reopened on Monday. Buses return in May."},
        {"id": "c", "text": "大桥修好了。"},
        {"id": "d", "text": ""},
    ]
    result = summarize(rows, together=True, sentences=9)
    assert result.output.count("reopened") == 1 and result.id == list("abcd")
    assert result.origins()[-1] == "c" and set(result.origins()) == set("abc")
    texts = {row["id"]: row["text"] for row in rows}
    lines = [texts[span.id][span.source_start : span.source_end] for span in result.spans]
    assert lines == result.output.split("\n")
    assert set(summarize([REPORT, ENGLISH], together=True, sentences=3).origins()) == {1, 2}
    assert "reopened" in summarize(rows[:2], together=True, sentences=1).output
    with pytest.raises(KeygistError, match="row 2"):
        summarize([BUSES, {}], together=True)


def test_a_generator_writes_the_summary_and_models_keep_to_their_jobs():
    assert summarize(ENGLISH, model="headline-en") == keygist.headline(ENGLISH)
    with pytest.raises(KeygistError, match="extractive model"):
        summarize(ENGLISH, model="headline-en", compress=True)
    with pytest.raises(KeygistError, match="is for `summarize`, not `headline`"):
        keygist.headline(ENGLISH, model="summary-en")
