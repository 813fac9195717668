"""The rules for prose, on text that is fed to them a byte at a time."""

import numpy as np
import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import keygist
from keygist.features.passage import read_passage
from keygist.features.vocabulary import END
from keygist.pretrained.beam import ProseBeam
from keygist.pretrained.manifest import SOURCE_TOKENIZER, Generation, Manifest
from keygist.pretrained.pieces import Pieces
from keygist.pretrained.rules import (
    NoBoilerplate,
    NoRepeatedWords,
    ProseBrief,
    ProseGrounding,
    bans,
)
from keygist.pretrained.writer import WORDS, PieceWriter
from keygist.search.draft import Draft
from keygist.search.phrases import Required
from keygist.search.protocol import Step

SOURCE = "Orla Brevik and Tomas Vantrell sold 140 pears to an artist in Norway for $5 million."


@pytest.fixture(scope="module")
def brief_for(tmp_path_factory):
    folder, alphabet = tmp_path_factory.mktemp("bytes"), sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({byte: id for id, byte in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.save(str(folder / SOURCE_TOKENIZER))
    sizes = dict.fromkeys(["window", "positions", "readable", "writable"], 256)
    generation = Generation(decoder_start_token_id=0, eos_token_id=[0])
    manifest = Manifest(origin="", stamp="", family="", markers=[], generation=generation, **sizes)
    vocabulary = keygist.load("headline-en").blueprint.vocabulary

    def make(source, avoid=()):
        passage = read_passage(source, WORDS, 256)
        writer = PieceWriter(passage, vocabulary, Pieces(folder, manifest), raw=False)
        rules = [ProseGrounding(writer, vocabulary), NoRepeatedWords(3), NoBoilerplate(writer)]
        return ProseBrief(writer, None, bans(avoid, passage.folded), Required([]), rules, 256)

    return make


def kept(brief, output):
    """The text that a search would go back to; all of it, if no rule objects."""
    writer, draft = brief.writer, Draft()
    for token in writer.ids(output):
        if not brief.allows(draft := writer.extend(draft, token)):
            return writer.written((brief.culprit(draft) or draft).parent)
    if brief.accepts(draft):
        return writer.written(draft)
    return writer.written(brief.culprit(draft, ended=True).parent)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Brevik sold 140 pears. They cost 5 million in a Norwegian shop.", None),
        ("Brevik sold 5-140 pears.", "Brevik sold"),
        ("Brevik sold 14 pears.", "Brevik sold"),
        ("Brevik sold pears for $5 billion today.", "Brevik sold pears for $5"),
        ("Brevik sold pears to Zorba", "Brevik sold pears to"),
        ("Brevik sold pears to Water, an artist.", "Brevik sold pears to"),
        ("Brevik sold water and pears to an art-loving artist.", None),
        ("Pears came from Orla Vantrell today.", "Pears came from Orla"),
        ("Brevik sold pears. Then Brevik sold pears again.", "Brevik sold pears. Then"),
        ("Brevik sold pears. Click here for more.", "Brevik sold pears."),
    ],
)
def test_the_search_goes_back_to_the_word_at_fault(brief_for, output, expected):
    assert kept(brief_for(SOURCE), output) == (expected or output)


def test_an_avoided_word_may_begin_a_word_of_the_source(brief_for):
    brief = brief_for(SOURCE, avoid=["art", "sold pears"])
    assert kept(brief, "An artist got pears.") == "An artist got pears."
    assert kept(brief, "Pears are art, they say.") == "Pears are"
    assert kept(brief, "Brevik sold pears.") == "Brevik"


def test_chinese_in_bytes(brief_for):
    brief = brief_for(source := "俄罗斯售出1.2万吨小麦，價格未定。")
    assert kept(brief, "俄罗斯售出12000吨小麦。") == "俄罗斯售出12000吨小麦。"
    assert kept(brief, "俄罗斯售出三吨小麦。") == "俄罗斯售出"
    assert "法国" not in kept(brief, "法国售出小麦。")
    draft = brief.writer.extend_all(Draft(), brief.writer.ids("小麦,价格未定。"))
    output, [span] = brief.writer.render(draft)
    assert output == source[span.source_start : span.source_end] == "小麦，價格未定。"


@pytest.mark.parametrize(("log_prob", "goes_on"), [(-2.0, True), (-8.0, False)])
def test_one_more_sentence_is_tried_only_if_the_model_has_one(brief_for, log_prob, goes_on):
    brief = brief_for(SOURCE)
    root = brief.writer.extend_all(Draft(), brief.writer.ids("Brevik sold pears."))
    lengthy = Generation(decoder_start_token_id=0, eos_token_id=[0], length_penalty=2, min_length=5)
    beam, [space] = ProseBeam(brief, lengthy, 1, root, raw=False), brief.writer.ids(" ")
    step = Step(None, None, None, np.zeros((1, 1, 0)))
    beam.advance(iter([(-0.1, 0, END), (log_prob, 0, space)]), step, 0)
    assert len(beam.finished()) == 1 and bool(beam.live) == goes_on
