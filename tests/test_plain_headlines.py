"""What keeps a headline true: the signs of doubt, plain shortenings, and a letter's frame."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keygist
from keygist.extraction.shortening import find_stretches
from keygist.features.clauses import find_clauses
from keygist.search.doubt import doubt, signs
from keygist.search.draft import Draft
from keygist.text.letters import hide_frame
from keygist.text.script import detect_language


def writer_for(text):
    model = keygist.load(f"headline-{detect_language(text)}")
    return model.raw_brief(text).writer, model.blueprint.tokenizer


def judged(text, headline):
    writer, tokenizer = writer_for(text)
    draft = writer.extend_all(Draft(), writer.tokens.encode(tokenizer.keys(headline)))
    for step in draft.lineage():
        step.alignment = np.ones(len(writer.source_ids))
    clauses = find_clauses(writer.passage)
    return set(signs(draft, writer, clauses)), doubt(draft, -2.0, writer, clauses)


def shortenings(text):
    writer, _ = writer_for(text)
    stretches = find_stretches(writer.passage, find_clauses(writer.passage), writer.chinese)
    gap = "" if writer.chinese else " "
    return {gap.join(w.text for w in each.words[:end]) for each in stretches for end in each.ends}


@pytest.mark.parametrize(
    ("text", "true", "false", "sign"),
    [
        (
            "The brother of Ivo Marin was jailed.",
            "brother of Marin jailed",
            "Marin jailed",
            "lost relation",
        ),
        (
            "Ivo Marin's former lawyer was jailed.",
            "Marin's lawyer jailed",
            "Marin jailed",
            "lost relation",
        ),
        (
            "A lawyer for Ivo Marin was jailed.",
            "lawyer for Marin jailed",
            "Marin jailed",
            "lost relation",
        ),
        ("前省长赵海的律师被逮捕。", "赵海的律师被逮捕", "省长被逮捕", "lost relation"),
        (
            "The city will not close the pool.",
            "city won't close pool",
            "city to close pool",
            "lost denial",
        ),
        (
            "A judge refused to block the sale.",
            "judge refuses to block sale",
            "judge blocks sale",
            "lost denial",
        ),
        (
            "If talks fail, the port will shut.",
            "if talks fail, port will shut",
            "port will shut",
            "lost condition",
        ),
        ("有传言称大桥受损，已经停止通行。", "传言称大桥受损", "停止通行", "lost condition"),
        ("大桥今年不会通车。", "大桥不会通车", "大桥今年通车", "lost denial"),
        (
            "The city will close the pool.",
            "city to close pool",
            "city won't close pool",
            "added denial",
        ),
    ],
)
def test_a_reversed_meaning_is_doubted_and_a_true_shortening_is_not(text, true, false, sign):
    (good_signs, good), (bad_signs, bad) = judged(text, true), judged(text, false)
    assert sign in bad_signs - good_signs
    assert good < 0.2 < 0.5 < bad


def test_two_sentences_run_together_are_a_splice_unless_a_mark_parts_them():
    text = "Storms closed the port. Fuel prices hit a record."
    assert "splice" in judged(text, "storms hit a record")[0]
    assert "splice" not in judged(text, "storms closed port, prices hit a record")[0]


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        (
            "Mira Tolk, a nurse, opened a clinic in Bergen on Friday after a long campaign.",
            "mira tolk opened clinic",
            ["nurse", "friday"],
        ),
        ("OSLO — The ferry stopped in a storm, police said.", "ferry stopped in storm", ["oslo"]),
        (
            "After a long debate, the council approved a handful of new bus routes.",
            "council approved a handful of new bus routes",
            ["debate"],
        ),
        (
            "新华社青川5月1日电（记者林禾）大桥今天正式开放，全长八公里。",
            "大桥今天正式开放",
            ["新华社", "林禾"],
        ),
        (
            "Oslo (AP) The ferry stopped in a storm.",
            "ferry stopped in storm",
            ["oslo"],
        ),
        ("Could we move the launch?", "could we move launch ?", []),
    ],
)
def test_a_shortening_drops_datelines_and_asides(text, wanted, unwanted):
    found = shortenings(text)
    assert wanted in found
    assert not any(word in each for each in found for word in unwanted)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The port will close in May if the strike continues.", "strike continues"),
        ("If the strike continues, the port will close in May.", "if strike"),
        ("The drug was not approved for children in Spain.", "in spain"),
        ("Unions warned that the plan could put 300 jobs at risk.", "at risk"),
        ("Claims that the dam had burst were false, officials said on Monday.", "false"),
        ("网传大桥已经坍塌，记者核实后发现消息不实。", "不实"),
        ("很多人以为，做面包需要昂贵的烤箱。", "以为"),
    ],
)
def test_no_shortening_loses_a_condition_or_widens_a_denial(text, kept):
    found = shortenings(text)
    assert found and all(kept in each for each in found)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("前省长赵海的律师因涉嫌向证人行贿，周五被警方逮捕。", "律师"),
        ("A lawyer for former governor Alan Pike was arrested for bribing a witness.", "awyer"),
        ("Claims that the vaccine causes infertility are false, officials said.", "Claims"),
    ],
)
def test_the_bundled_models_keep_what_the_meaning_turns_on(text, kept):
    assert kept in keygist.headline(text).output


@pytest.mark.parametrize(
    ("before", "body", "after"),
    [
        ("Hi Dana,\n\n", "The launch has moved.", "\n\nBest,\nMarek"),
        ("From: Priya\r\nTo: All\r\nSubject:", " Parking\r\nIt is shut.\r", "\nThanks,\r\nPriya"),
        ("By Jane Okafor\nUpdated 10:42 AM\n", "A fire broke out.", ""),
        ("王经理您好：\n", "上线推迟了。", "\n祝好\n李明"),
        ("", "Hello Kitty turned fifty.\nBest\nof all, she has a new shop.", ""),
        ("", "By Monday the river had risen.\nThanks to the dam, it held.", ""),
        ("", "Hi Dana,", ""),
        ("Hi Jo,\n\nSorry for the slow reply. ", "The chairs are late.\n", "\nSam"),
        ("We regret to inform you that ", "Friday's show is off.", " Thanks for your patience."),
        ("Home > Tents\n", "The Brisa sleeps two.", ""),
        ("林姐，\n不好意思回复晚了。", "椅子八月到货。", "感谢您的理解。"),
        ("", "Thanks for the order, which ships on Monday.", ""),
        ("", "他对你好，你就该珍惜。", ""),
        ("", "Thank you for ten years of support.", ""),
    ],
)  # fmt: skip
def test_a_letters_frame_is_hidden_and_its_body_stays_in_place(before, body, after):
    hidden = hide_frame(before + body + after)
    assert hidden.strip() == body.strip() and hidden.index(body) == len(before)
    assert len(hidden) == len(before + body + after)


@pytest.mark.parametrize(("rest", "shown"), [("the", "The"), ("iPads", "iPads")])
def test_what_a_courtesy_led_into_opens_the_sentence(rest, shown):
    assert hide_frame(f"Please note that {rest} ran out.").strip() == f"{shown} ran out."


def test_a_greeting_is_not_in_the_headline():
    text = (
        "Hi Dana,\n\nThe launch has moved to the 26th, as the bank needs more time.\n\nBest,\nMarek"
    )
    assert not {"Hi", "Dana", "Marek"} & set(keygist.headline(text).output.split())


PIECES = (
    'if|not|that|said|the|of|ferry|closed|Bergen|,|.|(|)|"|—|?|大桥|通车|不|，|。|如果|\n'.split(
        "|"
    )
)


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25))
def test_any_shortening_is_words_of_the_source_in_their_order(pieces):
    writer, _ = writer_for("ferry " + " ".join(pieces))
    for words, ends in find_stretches(writer.passage, find_clauses(writer.passage), writer.chinese):
        starts = [word.start for word in words]
        assert starts == sorted(set(starts)) and set(words) <= set(writer.passage.words)
        assert all(0 < end <= len(words) for end in ends)


def test_a_verb_that_is_mostly_part_of_a_name_gets_no_capital():
    writer, tokenizer = writer_for("A jury has awarded the crew a prize.")
    draft = writer.extend_all(Draft(), writer.tokens.encode(tokenizer.keys("jury awards prize")))
    assert writer.render(draft)[0] == "Jury awards prize"


def test_a_subtitle_keeps_its_capital():
    writer, tokenizer = writer_for("Fans saw Harbour: The Last Ferry. Mira said: It was good.")
    for written in ("Harbour: The Last Ferry", "Mira: it was good"):
        draft = writer.extend_all(Draft(), writer.tokens.encode(tokenizer.keys(written)))
        assert writer.render(draft)[0] == written


def test_no_shortening_stops_just_before_what_was_said():
    assert "大桥已经通车" in shortenings(text := "大桥已经通车。交通局提醒如下：请绕行。")
    assert not any(each.endswith("如下") for each in shortenings(text))
    assert not any(x.endswith("said") for x in shortenings('Mira resigned and said, "I erred."'))


@pytest.mark.parametrize(
    ("text", "run_on"),
    [
        (
            "Road closure\nStation Road will be closed to traffic on Sunday 6 October.",
            "closure Station",
        ),
        ("Lift maintenance\nThe lift in the east wing will be out of service.", "maintenance the"),
        ("禾田铸铁炒锅32厘米\n无化学涂层，电磁炉和燃气灶通用。不可放入洗碗机。", "厘米无"),
    ],
)
def test_a_heading_does_not_run_on_into_the_text_below(text, run_on):
    assert not any(run_on in each for each in keygist.headline(text, count=4).alternatives)
    assert run_on not in keygist.headline(text).output
