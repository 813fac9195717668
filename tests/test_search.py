"""Guidance, limits and rendering, on models with stated probabilities."""

import pytest
from scripted import scripted

from keygist import KeygistError, Span, headline

FERRY = {"the ferry left": 0.6, "the night ferry left": 0.3, "the ferry left night": 0.1}
SOURCE = "the night ferry left the pier"


def test_a_required_word_goes_where_the_model_would_put_it():
    model = scripted(FERRY)
    assert headline(SOURCE, model=model).output == "the ferry left"
    assert headline(SOURCE, model=model, require=["night"]).output == "the night ferry left"


def test_alternatives_are_distinct_and_in_order():
    result = headline(SOURCE, model=scripted(FERRY), require="night", count=2)
    assert [result.output, *result.alternatives] == ["the night ferry left", "the ferry left night"]
    assert headline(SOURCE, model=scripted(FERRY), require="night", count=3) == result


def test_each_row_has_its_own_guidance():
    rows = [{"text": SOURCE, "require": words} for words in (["night"], [], ["night"])]
    outputs = [result.output for result in headline(rows, model=scripted(FERRY))]
    assert outputs == ["the night ferry left", "the ferry left", "the night ferry left"]


def test_avoid_sees_through_pieces_and_case():
    model = scripted(
        {"at sun ##set": 0.4, "at sunset": 0.3, "sunset": 0.2, "at dusk": 0.1}, "subword"
    )
    assert headline("at sunset, or dusk", model=model, avoid="SUNSET").output == "at dusk"


def test_avoid_takes_whole_english_words_and_any_stretch_of_chinese():
    assert (
        str(headline("a party", model=scripted({"the party starts": 1}), avoid="art"))
        == "the party starts"
    )
    model = scripted({"art ##ist wins": 0.6, "art wins": 0.4}, "subword")
    assert str(headline("an artist", model=model, avoid="art")) == "artist wins"
    model = scripted({"天下 雨": 0.7, "天 晴": 0.3})
    assert str(headline("天下雨后天晴", model=model, avoid="下雨")) == "天晴"


def test_any_one_member_meets_a_requirement():
    model = scripted({"she walks": 0.5, "she runs": 0.3, "she ran": 0.2})
    assert str(headline("she moved", model=model, require=[["ran", "runs"]])) == "she runs"


def test_overlapping_requirements_add_nothing():
    assert (
        str(headline("ha ha", model=scripted({"ha ha ha ho": 1}), require="ha ha ho"))
        == "ha ha ha ho"
    )
    result = headline(SOURCE, model=scripted(FERRY), require=["night ferry", "ferry"])
    assert (result.output, result.unmet) == ("the night ferry left", [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": ["rain"], "avoid": ["Rain"]}, "'rain' conflicts"),
        ({"require": ["heavy rain"], "avoid": ["rain"]}, "'heavy rain' conflicts"),
        ({"require": ["one two three"], "words": 2}, "'one two three' is longer"),
        ({"require": [""]}, "empty phrase"),
        ({"require": [[]]}, "empty list"),
        ({"avoid": [3]}, "phrases in quotes"),
        ({"words": 0}, "`words` must be"),
        ({"words": 3, "chars": 9}, "only one"),
        ({"beem": 3}, "beem"),
    ],
)
def test_impossible_guidance_is_refused_before_decoding(options, message):
    model = scripted(FERRY)
    with pytest.raises(KeygistError, match=message):
        headline(SOURCE, model=model, **options)
    assert not model.engine.started


def test_requirements_that_cannot_fit_together_are_reported():
    result = headline(SOURCE, model=scripted(FERRY), require=["ferry", "night"], words=1)
    assert (result.output, result.unmet) == ("ferry", ["night"])


def test_a_required_phrase_that_the_source_lacks_keeps_its_spelling():
    result = headline(SOURCE, model=scripted(FERRY), require="QX-7 Fern")
    assert "QX-7 Fern" in result.output
    assert all(span.source_end <= len(SOURCE) for span in result.spans)


def test_a_long_input_is_read_round_its_keyword():
    model = scripted({"the dam opened": 1}, window=32)
    text = "Nothing changed. " * 200 + "The dam opened."
    result = headline(text, model=model, focus="dam")
    [read] = model.engine.started[0]["source"]
    assert len(read) <= 32
    assert [model.engine.keys[token] for token in read[-4:-1]] == ["the", "dam", "opened"]
    assert result.condensed
    assert result.spans == [Span(0, 14, 3400, 3414)]
    assert not headline("The dam opened.", model=model).condensed


def test_a_limit_ends_on_a_sentence_or_else_says_that_it_cut():
    text = "Rain fell. Roads closed across the county."
    model = scripted({"rain fell . roads closed across the county .": 1})
    for options in ({"words": 4}, {"sentences": 1}, {"chars": 20}):
        result = headline(text, model=model, **options)
        assert (result.output, result.cut) == ("Rain fell.", False)
    result = headline(text, model=model, words=1)
    assert (result.output, result.cut) == ("Rain", True)


def test_a_cut_leaves_no_dangling_word():
    model = scripted({"roads closed by the storm": 1})
    assert str(headline("Roads closed by the storm.", model=model, words=4)) == "Roads closed"


def test_a_limit_does_not_end_chinese_inside_a_word_or_on_an_adverb():
    outputs = {"大 桥 正 式": 0.5, "大 桥 将 通": 0.3, "大 桥 通 车": 0.2}
    assert str(headline("大桥将正式通车", model=scripted(outputs), chars=4)) == "大桥通车"


@pytest.mark.parametrize("text", ["", " \r\n", "\u200b", "..."])
def test_no_model_runs_on_empty_input(text):
    model = scripted(FERRY)
    assert headline(text, model=model).output == ""
    assert not model.engine.started


def test_spaces_come_from_the_language():
    assert str(headline("USB的线是款新品", model=scripted({"新 款 usb 线": 1}))) == "新款USB线"
    assert str(headline("Well, works it?", model=scripted({"it works .": 1}))) == "It works."


def test_case_and_script_come_from_the_source():
    model = scripted({"iphone loses the race to ebay": 1}, names=["iPhone", "eBay"])
    assert (
        str(headline("The race: IPHONE lost to eBay.", model=model))
        == "IPHONE loses the race to eBay"
    )
    assert str(headline("這座橋已經修好了", model=scripted({"桥 梁 修 复": 1}))) == "橋梁修復"


def test_a_quoted_title_keeps_its_capital():
    model = scripted({"band plays ‘ the flame ’": 1})
    assert str(headline("A band plays ‘The Flame’.", model=model)) == "Band plays ‘The Flame’"


def test_no_section_label_is_made_up():
    model = scripted({"[ 社 会 ] 桥 通 车": 0.8, "桥 通 车": 0.2})
    assert str(headline("大桥今天通车", model=model)) == "桥通车"


def test_the_unknown_marker_is_printed_only_when_raw():
    model = scripted({"<unk>": 0.7, "lake": 0.2, "": 0.1})
    assert str(headline("a lake", model=model)) == "lake"
    assert str(headline("a lake", model=model, raw=True)) == "<unk>"


def test_a_model_that_loops_is_stopped():
    model = scripted(lambda prefix: {"go": 0.9, "home": 0.06, "</s>": 0.04}, no_repeat=2, beam=1)
    output = str(headline("go go home", model=model))
    assert output.count("go go") == 1
    assert "go go go" not in output
    assert "go go go" in str(headline("go go home", model=model, raw=True))


def test_the_source_does_not_count_as_repetition():
    model = scripted({"north pier closed": 1})
    assert str(headline("north pier closed", model=model)) == "north pier closed"


def test_grounding_passes_over_inventions_unless_raw():
    outputs = {"tomas sold 140 pears": 0.5, "orla sold 14 pears": 0.3, "orla sold 140 pears": 0.2}
    model, text = scripted(outputs, names=["Tomas", "Orla"]), "Orla Finch sold 140 pears."
    assert str(headline(text, model=model)) == "Orla sold 140 pears"
    assert str(headline(text, model=model, raw=True)) == "Tomas sold 140 pears"


def test_source_wording_replaces_a_model_that_only_invents():
    model, text = (
        scripted({"tomas": 1}, names=["Tomas"]),
        "Orla Finch sold 5 million ripe pears. She left.",
    )
    result = headline(text, model=model, avoid="ripe")
    assert (result.output, result.fallback) == ("Orla Finch sold 5 million pears.", True)
    assert str(headline(text, model=model, words=4)) == "Orla Finch sold"  # not "sold 5"


@pytest.mark.parametrize(
    ("text", "broken", "whole"),
    [
        ("发言人汪文斌表示欢迎", "汪 文 表 示 欢 迎", "汪 文 斌 表 示 欢 迎"),
        ("发言人汪文斌表示欢迎", "汪 斌 表 示 欢 迎", "汪 文 斌 表 示 欢 迎"),
        ("议员斯卡尔帕莱贾当选议长", "斯 卡 尔 帕 当 选", "斯 卡 尔 帕 莱 贾 当 选"),
        ("公司投资1.2万元", "投 资 1.2 亿 元", "投 资 12000 元"),
        ("so Orla Finch met Tomas Reed", "orla reed met", "orla finch met"),
    ],
)
def test_half_a_name_or_number_is_not_written(text, broken, whole):
    model = scripted({broken: 0.9, whole: 0.1}, names=["Orla", "Finch", "Tomas", "Reed"])
    result = headline(text, model=model)
    assert (result.output.lower().replace(" ", ""), result.fallback) == (
        whole.replace(" ", ""),
        False,
    )
