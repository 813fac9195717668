"""The equations of `table2text` and `graph2seq`, and their variants from training to export."""

import numpy as np
import pytest
import torch
from conftest import people, posts
from torch import nn

import keygist
from keygist import KeygistError
from keygist.features.batch import pad
from keygist.features.vocabulary import END, START
from keygist.io.fields import source_article
from keygist.jobs.describe import read_record
from keygist.layers.fields import DualAttention, FieldGatingLSTM
from keygist.layers.graph import normalised_adjacency
from keygist.layers.transformer import TransformerLayer
from keygist.models import build_network
from keygist.runtime.folder import read_weights
from keygist.runtime.likelihood import log_likelihoods
from keygist.search.guidance import Guidance, Request
from keygist.training.settings import make_config

VARIANTS = [
    ("table2text", {}),
    ("table2text", {"copy_head": False, "mentions": False, "field_order": "given"}),
    ("table2text", {"field_input": "none", "dual_attention": False}),
    ("table2text", {"field_input": "concat", "unit": "subword", "vocabulary": 90}),
    ("table2text", {"field_input": "concat-positions"}),
    ("graph2seq", {}),
    ("graph2seq", {"vertex_layers": 2, "graph_layers": 2, "decoder_layers": 2, "edges": "tfidf"}),
    ("graph2seq", {"positions": "sinusoidal", "initial": "max", "unit": "subword"}),
    ("graph2seq", {"vertex_layers": 0, "graph_layers": 0, "copy_head": False, "initial": "mean"}),
    *(("graph2seq", {"baseline": name}) for name in ("title", "text", "both")),
    *(("graph2seq", {"baseline": name}) for name in ("words", "keywords", "sentences")),
]


def brief_of(model, row):
    if model.jobs == ("describe",):
        return model.brief(Request(1, *read_record(row, Guidance(), model)), raw=True)
    return model.brief(Request(1, source_article(row), Guidance()), raw=True)


def tensors(arrays):
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


@pytest.mark.parametrize(("architecture", "settings"), VARIANTS, ids=str)
@torch.no_grad()
def test_the_export_of_one_row_agrees_with_pytorch_on_a_padded_batch(
    structured, architecture, settings
):
    with torch.enable_grad():
        folder = structured(architecture, 3, **settings)
    model = keygist.load(folder)
    network = build_network(model.blueprint, read_weights(folder)).eval()
    rows = (people if architecture == "table2text" else posts)(2, 5)
    if architecture == "table2text":
        rows[0]["table"]["trade"] = "old kites, new kites, drums and some lamps from Vexa"
    else:
        rows[0]["text"] += "".join(f" We met Ann{letter} there." for letter in "abcdefghijklmnop")
    texts = [row.get("comments") or [row["summary"]] for row in rows]
    briefs = [brief_of(model, row) for row in rows]
    keys = model.blueprint.tokenizer.keys
    targets = [
        [*brief.writer.tokens.encode(keys(text)[:16]), END]
        for brief, own in zip(briefs, texts, strict=True)
        for text in own
    ]
    target = pad(targets).reshape(2, len(texts[0]), -1)
    batch = tensors(model.arrays(briefs) | {"target": target, "budget": target * 0})
    exported = sum(
        log_likelihoods(model, *each)[:, 0].sum() for each in zip(briefs, texts, strict=True)
    )
    assert network(batch)["nll"].item() == pytest.approx(-exported, rel=1e-5)


@pytest.mark.parametrize("architecture", ["table2text", "graph2seq"])
def test_the_papers_presets_hold_together(architecture):
    config = make_config(architecture, "en", None, {}, "paper")
    assert config.search.beam == 1 and config.training.batch_size == 32
    assert config.search.replace_unknown == (architecture == "table2text")
    with pytest.raises(KeygistError, match="setting of graph2seq only"):
        make_config("table2text", "en", None, {"graph_layers": 2})


def test_with_no_field_weights_the_encoder_is_a_stock_lstm():
    torch.manual_seed(0)
    encoder, stock = FieldGatingLSTM(3, 4, 5), nn.LSTM(3, 5, batch_first=True)
    words, fields, mask = torch.randn(1, 6, 3), torch.randn(1, 6, 4), torch.arange(6)[None] < 4
    gated = encoder(words, fields, mask)[0]
    with torch.no_grad():
        encoder.field.weight[5:], encoder.field.bias[5:] = 0, 0
        stock.weight_ih_l0[:], stock.weight_hh_l0[:] = (
            encoder.input.weight,
            encoder.recurrent.weight,
        )
        stock.bias_ih_l0[:], stock.bias_hh_l0[:] = encoder.input.bias, 0
        stock.bias_hh_l0[5:10] = 1
    states, hidden, cell = encoder(words, fields, mask)
    expected, (last_hidden, last_cell) = stock(words[:, :4])
    torch.testing.assert_close(
        (states[:, :4], hidden, cell), (expected, last_hidden[0], last_cell[0])
    )
    assert not torch.allclose(gated, states, atol=1e-2)


@pytest.mark.parametrize(
    ("beta", "gamma"),
    [([0.2, 0.2, 0.6], [5 / 14, 3 / 14, 6 / 14]), ([1 / 3] * 3, [0.5, 0.3, 0.2])],
)
def test_dual_attention_is_the_normalised_product(beta, gamma):
    attention = DualAttention(1, 1)
    nn.init.zeros_(attention.query.weight)
    nn.init.constant_(attention.query.bias, 20)  # so that each score is its key
    keys = torch.tensor([[[0.5, 0.3, 0.2, 9], [*beta, 9]]]).log()
    found = attention(torch.zeros(1, 1, 1), keys, torch.tensor([0, 0, 0, -1e9]))
    assert found.flatten().tolist() == pytest.approx([*gamma, 0])


def test_the_adjacency_of_two_joined_vertices_and_a_lone_one():
    found = normalised_adjacency(torch.tensor([[[0.0, 2, 0], [2, 0, 0], [0, 0, 0]]]))
    np.testing.assert_allclose(found[0], [[1 / 3, 2 / 3, 0], [2 / 3, 1 / 3, 0], [0, 0, 1]], 1e-6)


def test_the_short_cut_to_position_zero_equals_the_whole_layer():
    torch.manual_seed(0)
    layer, states = TransformerLayer(8, 2, 0), torch.randn(3, 5, 8)
    mask = torch.arange(5) < torch.tensor([[5], [1], [3]])
    torch.testing.assert_close(layer.first(states, mask), layer(states, mask)[:, :1])


def first_step(model, arrays):
    nothing = np.zeros((1, 1, 1), np.int64)
    return model.engine.start(arrays).step(nothing + START, nothing, nothing, top=10_000)


def test_permuting_the_vertices_changes_nothing_and_dropping_the_edges_does(structured):
    model = keygist.load(structured("graph2seq"))
    arrays = model.arrays([brief_of(model, posts(1, 5)[0])])
    order = np.random.default_rng(0).permutation(arrays["kinds"].shape[1])
    moved = {name: arrays[name][:, order] for name in ("kinds", "members", "edges")}
    moved["edges"][..., : len(order)] = moved["edges"][..., order]
    moved["names"] = np.append(0, order.argsort() + 1)[arrays["names"]]
    plain, permuted, unjoined = (
        np.exp(first_step(model, arrays | change).log_probs)
        for change in ({}, moved, {"edges": arrays["edges"] * 0})
    )
    np.testing.assert_allclose(permuted, plain, atol=1e-5)
    assert np.abs(unjoined - plain).max() > 1e-4


@pytest.mark.parametrize(
    ("text", "copies"), [("We met Zorb at 青川湾.", True), ("So it was.", False)]
)
def test_probabilities_sum_to_one_with_unknown_keywords_and_with_none(structured, text, copies):
    model = keygist.load(structured("graph2seq"))
    step = first_step(model, model.arrays([brief_of(model, {"text": text})]))
    assert np.exp(step.log_probs).sum() == pytest.approx(1, abs=1e-4)
    assert (step.copied.sum() > 1e-9) == copies
