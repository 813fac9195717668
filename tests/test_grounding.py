import pytest

import keygist
from keygist.features.passage import read_passage
from keygist.search.grounding import Grounding
from keygist.text.numbers import find_numbers
from keygist.text.words import iter_words


@pytest.mark.parametrize(
    ("source", "output", "unsupported"),
    [
        ("Orla Finch sold 140 pears.", "Tomas Reed sold 14 pears.", ["Tomas Reed", "14"]),
        ("Three ships sank.", "3 ships sink", []),
        ("It cost $5 million.", "It costs $5m", []),
        ("It cost $5 million.", "It costs $5 billion", ["5 billion"]),
        ("Ships sank.", "Dozens lost as two ships sink", ["Dozens", "two"]),
        ("COVID-19 cases rose.", "19 cases", ["19"]),
        ("Russian and Chinese ships met.", "Russia meets China", []),
        ("Ships left Austria and Iran.", "Australia warns, so does Iraq", ["Australia", "Iraq"]),
        ("The United Nations met in the U.S. today.", "UN meets in US", []),
        ("Rain hit British Columbia and Latin America.", "Rain hits UK, then US", ["UK", "US"]),
        ("It shut on 1974-08-01.", "Shut in August 1974, not June", ["June"]),
        ("They told us so.", "Told by the US", ["US"]),
        ("俄罗斯售出1.2万吨小麦", "俄售出12000吨小麦", []),
        ("俄罗斯售出1.2万吨小麦", "法国售出三吨小麦", ["法国", "三"]),
        ("Oslo hit -12 degrees.", "Oslo hits 12 degrees", ["12"]),
        ("Oslo hit -12 degrees.", "Oslo hits -12 degrees", []),
        ("Growth was -3%.", "Growth falls 3%", []),
        ("Oslo went from -12 to 12 degrees.", "Oslo hits 12 degrees", []),
        ("净利润为-90万元至-60万元", "净利润-90万元至60万元", ["60万"]),
        ("净利润为-90万元", "净亏损90万元", []),
        ("净利润为60万元-90万元", "净利润最高90万元", []),
        ("北京大学与上海企业合作", "北大与沪企合作", []),
        ("山东西部有雨", "广西有雨", ["广西"]),
    ],
)
def test_unsupported_names_and_numbers(source, output, unsupported):
    _, vocabulary, tokenizer = keygist.load("headline-en").blueprint
    assert (
        Grounding(read_passage(source, tokenizer, 64), vocabulary).unsupported(output)
        == unsupported
    )


@pytest.mark.parametrize(("written", "value"), [("10,03,494", 1003494), ("1,003,494", 1003494)])
def test_a_number_is_one_word_however_its_digits_are_grouped(written, value):
    text = f"cases rose to {written} today"
    assert [word.text for word in iter_words(text)][3] == written
    assert [number.value for number in find_numbers(text)] == [value]
