"""The papers' additions to the search: recombination, ABS+ and MERT, the guide, replacement."""

import math
from itertools import product

import numpy as np
import pytest
import torch
from conftest import shop_rows
from scripted import scripted

import keygist
from keygist.features.vocabulary import UNKNOWN
from keygist.layers.guide import PredictionGuide
from keygist.models import build_network
from keygist.runtime.folder import read_weights
from keygist.runtime.writing_model import WritingModel
from keygist.search.batch import guided_rank
from keygist.search.draft import Draft
from keygist.search.overlap import Overlap
from keygist.training.guide import Pairs, fit_guide, sample_pairs
from keygist.training.mert import Pool, line_search, optimise, tune
from keygist.training.settings import changed


def raw(model, text="a b c", **options):
    return str(keygist.headline(text, model=model, raw=True, **options))


def with_settings(model, **settings):
    model = keygist.load(model)
    config = changed(model.blueprint.config, settings)
    return WritingModel(model.blueprint._replace(config=config), model.engine)


def test_recombination_makes_a_beam_of_all_contexts_exhaustive():
    missed = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        table = {last: dict(zip("abc", random.dirichlet([1] * 3), strict=True)) for last in "^abc"}

        def script(prefix, table=table):
            return {"</s>": 1} if len(prefix) == 6 else table.get(("^", *prefix)[-1], {})

        def chance(words, script=script):
            return math.prod(script(words[:i])[word] for i, word in enumerate(words))

        best = max(map(chance, product("abc", repeat=6)))
        merged, plain = (raw(scripted(script, beam=3, recombine=size)).split() for size in (1, 0))
        assert chance(merged) == pytest.approx(best)
        missed += chance(plain) < 0.999 * best
    assert missed  # so it is recombination that does it


@pytest.mark.parametrize(
    ("output", "sums"), [("abc", [3, 2, 1, 0]), ("ca", [2, 0, 0, 1]), ("a?b", [2, 0, 0, 0])]
)
def test_the_overlap_features(output, sums):
    ids = dict(zip("abcd?", [4, 5, 6, 7, UNKNOWN], strict=True))
    overlap = Overlap([[9] * 7, [4, 5, 6, 7]])
    assert overlap.sums(1, [ids[word] for word in output]).tolist() == sums


def test_abs_plus_with_no_weight_on_the_features_is_abs(trained):
    """1e-30 takes the search through the features' code and changes no score."""
    rows = shop_rows(8, 4)
    plain, plus, eager = (
        keygist.headline(
            rows, model=with_settings(trained("abs"), overlap=[weight, 0, 0, 0]), count=3
        )
        for weight in (0, 1e-30, 30)
    )
    assert plus == plain != eager


def test_the_search_waits_for_rewards_that_are_still_to_come():
    outputs = {"x": 0.9, "x y a b c d": 0.1}
    assert raw(scripted(outputs), "a b c d") == "x"
    assert raw(scripted(outputs, overlap=(2, 0, 0, 0)), "a b c d") == "x y a b c d"


def test_the_extractive_switch_keeps_to_source_words(trained):
    text = "today mira sold some kites."
    assert "sells" in raw(trained("abs"), text)
    words = raw(with_settings(trained("abs"), source_only=True), text).replace(".", " ").split()
    assert words and set(words) <= set(text[:-1].split())
    model, texts = with_settings(trained("abs"), source_only=True), ["a b a b", "c d e f g h i j"]
    alone = [keygist.headline(each, model=model, count=4).alternatives for each in texts]
    assert [r.alternatives for r in keygist.headline(texts, model=model, count=4)] == alone


@pytest.mark.parametrize("seed", range(5))
def test_merts_line_search_is_as_good_as_a_fine_grid(seed):
    random = np.random.default_rng(seed)
    offsets, gains = random.normal(size=(2, 12, 7))
    slopes = random.integers(-2, 3, (12, 7)).astype(float)  # with parallel lines

    def gain(x):
        return gains[range(12), (offsets + x * slopes).argmax(1)].sum()

    found = line_search(offsets, slopes, gains, -3, 3)
    assert -3 < found < 3 and gain(found) >= max(map(gain, np.linspace(-3, 3, 2001))) - 1e-9


def test_mert_finds_hidden_weights_and_never_rewards_reordering():
    random = np.random.default_rng(0)
    log_probs, features = random.normal(size=(40, 10)), random.normal(size=(40, 10, 4))
    for hidden, least in (([2, -1, 0.5, -1], 0.97), ([0, 0, 0, 3], 0)):
        pool = Pool(log_probs, features, log_probs + features @ hidden)
        weights = optimise(pool, np.zeros(4), random)
        assert weights[3] <= 0 and pool.gain(weights) >= least * pool.gains.max(1).mean()


@pytest.mark.parametrize("measure", ["rouge1", "rouge2", "duc"])
def test_mert_turns_a_model_towards_its_references(measure):
    model = with_settings(scripted({"it left": 0.8, "ferry left": 0.2}), mert=measure)
    weights, before, after = tune(model, ["the ferry left"], [["ferry left"]])
    assert before <= 0.5 and after == 1
    assert raw(with_settings(model, overlap=weights.tolist()), "the ferry left") == "ferry left"


def test_the_guides_rank():
    assert guided_rank(-1, math.log(0.5), 0.1) == pytest.approx(-0.96931, abs=1e-5)


def test_the_guide_rescues_a_hypothesis_and_stays_out_of_its_score():
    outputs = {"a x": 0.2, "a y": 0.2, "b x": 0.16, "b y": 0.16, "c z": 0.28}

    def model(weight):
        def value(prefix):
            return 0.9 if prefix[0] == "c" else 0.01

        return scripted(outputs, value=value, beam=2, guide_weight=weight, length_penalty=1)

    assert raw(model(0)) == raw(scripted(outputs, beam=2, length_penalty=1)) == "a x"
    guided = model(0.1)
    [beam] = guided.search_raw(["a b c"], guided.blueprint.config.search, 1)
    [(_, log_prob, draft)] = beam.finished()
    assert draft.text == "c z" and log_prob == pytest.approx(math.log(0.28))


def test_a_sampled_pair_has_its_better_prefix_first(trained, monkeypatch):
    model, rows = keygist.load(trained("kign")), shop_rows(8, 4)
    network = build_network(model.blueprint, read_weights(trained("kign"))).eval()
    given = [row["text"] for row in rows], [[row["text"]] for row in rows]
    pairs = sample_pairs(network, model, *given)
    cosine = torch.cosine_similarity
    monkeypatch.setattr(torch, "cosine_similarity", lambda *vectors: -cosine(*vectors))
    assert len(pairs.states) > 3
    assert torch.equal(sample_pairs(network, model, *given).states, pairs.states.flip(1))


def test_the_guide_learns_to_order_pairs():
    torch.manual_seed(0)
    states = torch.randn(300, 2, 4)
    ordered = states[torch.arange(300)[:, None], states[..., 0].argsort(1, descending=True)]
    assert fit_guide(PredictionGuide(4, 8), Pairs(ordered, torch.randn(300, 1, 8))) > 0.9


def test_replacement_changes_the_unknown_token_alone():
    writer = scripted({"sold": 1}).raw_brief("zorb sold quill").writer
    draft = Draft()
    for token, attended in ((UNKNOWN, 2), (writer.source_ids[1], 0), (UNKNOWN, 0)):
        draft = writer.extend(draft, token)
        draft.alignment = np.eye(3)[attended]
    assert writer.replace_unknown(draft).text == "quill sold zorb"


def test_replacement_is_a_setting_and_yields_to_a_ban():
    outputs = {"<unk> left": 0.9, "it left": 0.1}
    replacing = scripted(outputs, replace_unknown=True)
    assert raw(scripted(outputs), "zorb left") == "<unk> left"
    assert raw(replacing, "zorb left") == "zorb left"
    assert "zorb" not in raw(replacing, "zorb left", avoid="zorb")
