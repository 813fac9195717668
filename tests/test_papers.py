"""What each paper's equations imply, on networks with random weights."""

import math

import numpy as np
import pytest
import torch
from torch import nn, tensor
from torch.testing import assert_close

from keygist.features.batch import pad, source_arrays
from keygist.features.source import COLUMNS, describe_tokens, ranked_tokens
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import END, SPECIALS, START, UNKNOWN, Vocabulary
from keygist.layers.attention import selective_read
from keygist.layers.fusion import Gated, Hierarchical
from keygist.layers.guide import pair_loss
from keygist.layers.heads import Prediction, dual_pointer, joint_softmax, target_log_probs
from keygist.layers.keywords import MOST_TOKENS, list_keywords, word_means
from keygist.models import build_network
from keygist.runtime.folder import Blueprint
from keygist.runtime.onnx_engine import OnnxEngine
from keygist.text.textrank import rank
from keygist.torch_engine import graphs
from keygist.training.export import export_model
from keygist.training.settings import make_config

VOCABULARY = Vocabulary([*SPECIALS, *"abcdefgh"], writable=10)
A, B, C, D, E, F, G, H, ZORB, QUILL = range(4, 14)  # the last two are in no vocabulary
SOURCES = [[A, ZORB, B, ZORB, H, C, D, A, QUILL, E, F], [QUILL], [B, G, C]]
MARKS = [[0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0], [1], [0, 0, 0]]  # the last has no keywords
TARGETS = [[ZORB, B, H, A, END], [QUILL, END], [G, D, END]]

ALL_VARIANTS = [
    *(("abs", {"encoder": kind}) for kind in ("attention", "convolution", "bag", "none")),
    ("abs", {"history": 1, "reach": 0}),
    ("abs", {"encoder": "convolution", "encoder_layers": 5}),
    ("seq2seq", {"attention": "selu", "readout": "selu", "decoder_layers": 3, "encoder_layers": 3}),
    ("pointer", {"input_feeding": True}),
    ("pointer", {"input_feeding": True, "coverage": True, "decoder_layers": 2}),
    ("pointer", {"guide": True}),
    ("copynet", {}),
    ("copynet", {"copy_score": "paper", "selective_read": False}),
    ("cgu", {"convolution": "code", "self_attention": "code"}),
    ("cgu", {"convolution": "none", "residual": False}),
    ("cgu", {"self_attention": "none"}),
    ("cgu-pointer", {"coverage": True}),
    ("kign", {"coverage": True}),
    ("guided", {}),
    ("coselective", {}),
    ("coselective", {"gate": "key", "fusion": "gated", "copy": "sentence"}),
    ("coselective", {"gate": "self", "fusion": "concat", "copy": "none"}),
    ("coselective", {"gate": "none", "fusion": "concat", "threshold": 1}),
]
every_variant = pytest.mark.parametrize(("architecture", "settings"), ALL_VARIANTS, ids=str)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def blueprint(architecture, **settings):
    small = {"embedding": 6, "hidden": 8, "word_buckets": 4, "output_layer": "float32"}
    config = make_config(architecture, "en", None, small | settings)
    return Blueprint(config, VOCABULARY, Tokenizer("character"))


def network_of(architecture, **settings):
    return build_network(blueprint(architecture, **settings), {}).eval()


def arrays_of(sources=SOURCES, targets=TARGETS, marks=None):
    marks = marks or [np.zeros(len(source)) for source in sources]
    traits, zeros = [np.zeros((len(s), COLUMNS)) for s in sources], [0] * len(sources)
    arrays = source_arrays(sources, traits, marks, zeros, zeros, marks)
    target = pad(targets)
    return arrays | {"target": target, "budget": 0 * target, "keywords": arrays["focus"]}


def batch_of(*arguments, **options):
    return {name: torch.from_numpy(a) for name, a in arrays_of(*arguments, **options).items()}


def next_after(network, source, written):
    tokens = tensor([[[START, *written]]])
    prediction, _ = network.decode(*network.encode(batch_of([source])), tokens, 0 * tokens)
    return prediction.features[0, -1]


@every_variant
def test_a_row_alone_equals_it_in_a_padded_batch(architecture, settings):
    network = network_of(architecture, **settings)
    rows = zip(SOURCES, TARGETS, MARKS, strict=True)
    alone = sum(network(batch_of([s], [t], [m]))["nll"] for s, t, m in rows)
    assert_close(network(batch_of(marks=MARKS))["nll"], alone)


@every_variant
def test_exported_steps_sum_to_one_and_agree_with_pytorch(architecture, settings, tmp_path):
    plan, arrays = blueprint(architecture, **settings), arrays_of(marks=MARKS)
    network = build_network(plan, {}).eval()
    export_model(plan, {name: t.numpy() for name, t in network.state_dict().items()}, tmp_path)
    decoding, target, total = OnnxEngine(tmp_path, plan).start(arrays), arrays["target"], 0.0
    copies = settings.get("copy") != "none" and architecture not in ("abs", "seq2seq", "cgu")
    asked = target if copies else np.where(target < VOCABULARY.writable, target, UNKNOWN)
    for step, read in enumerate(np.column_stack([[START] * 3, target[:, :-1]]).T):
        tokens = read.reshape(3, 1, 1)
        found = decoding.step(tokens, 0 * tokens, asked[:, step].reshape(3, 1, 1), top=99)
        assert np.exp(found.log_probs).sum(-1) == pytest.approx(1, abs=1e-5)
        total += found.asked[target[:, step] > 0].sum()
    assert total == pytest.approx(-network(batch_of(marks=MARKS))["nll"].item(), abs=1e-4)


@every_variant
def test_every_weight_of_the_summariser_learns(architecture, settings):
    network, batch = network_of(architecture, **settings).train(), batch_of(marks=MARKS)
    sum(network(batch | {"given": batch["keywords"]}).values()).backward()
    idle = {
        name.split(".")[0] for name, weights in network.named_parameters() if weights.grad is None
    }
    assert idle == {"coselective": {"tagger"}}.get(architecture, {"guide"} & idle)
    assert all(w.grad.isfinite().all() for w in network.parameters() if w.grad is not None)


@pytest.mark.parametrize("encoder", ["attention", "convolution", "bag", "none"])
def test_abs_sees_exactly_its_last_c_words(encoder):
    network = network_of("abs", encoder=encoder, history=2)
    usual = next_after(network, SOURCES[0], [A, B, C])
    assert_close(next_after(network, SOURCES[0], [D, B, C]), usual)
    assert not torch.allclose(next_after(network, SOURCES[0], [A, D, C]), usual)


@pytest.mark.parametrize(("encoder", "same"), [("bag", True), ("attention", False)])
def test_only_the_bag_of_words_ignores_source_order(encoder, same):
    network = network_of("abs", encoder=encoder)
    first, second = (next_after(network, s, [A]) for s in ([A, B, C, D, E], [C, A, E, D, B]))
    assert torch.allclose(first, second, atol=1e-6) == same


def test_coverage_sums_to_the_steps_taken():
    network, tokens = network_of("pointer", coverage=True), tensor([[[START, A, B]]] * 3)
    _, state = network.decode(*network.encode(batch_of()), tokens, 0 * tokens)
    assert_close(state["coverage"].sum(-1), torch.full((3, 1), 3.0))


def test_the_cgu_only_shrinks_states():
    network, batch = network_of("cgu"), batch_of()
    plain, _ = network.encoder(network.source_words(batch["source"]), batch["source"] > 0)
    gated = network.encode(batch)[0]["states"]
    assert (gated.abs() <= plain.abs()).all() and not torch.allclose(gated, plain)


def test_the_cgus_gate_cannot_be_saturated_by_its_convolutions():
    gate, states, mask = network_of("cgu").gate, torch.randn(1, 9, 8), torch.ones(1, 9, dtype=bool)
    gate.convolution.join.weight.data *= 1000
    assert ((gate(states, mask) - 0.5).abs() < 0.45).all()


def test_the_selective_read_takes_the_last_words_own_states():
    source, states = tensor([A, ZORB, QUILL, A]), torch.randn(4, 5)
    scores = tensor([0.1, 0.2, 0.4, 0.3]).log()
    read = selective_read(scores.expand(3, 4), tensor([[B], [ZORB], [A]]) == source) @ states
    assert_close(read, torch.stack([0 * states[0], states[1], (states[0] + 3 * states[3]) / 4]))


def test_copynets_head_is_one_softmax_over_vocabulary_and_source():
    bias, scores = torch.randn(6), torch.randn(3)
    generated, copied = torch.cat([bias, scores]).softmax(0).split([6, 3])
    prediction = joint_softmax(torch.zeros(1, 4, 2), None, scores.expand(1, 4, 3))
    source, target = tensor([[A, ZORB, ZORB]]), tensor([[A, B, ZORB, QUILL]])
    found = target_log_probs(prediction, torch.zeros(6, 2), bias, source, target).exp()
    expected = [generated[A] + copied[0], generated[B], copied[1:].sum(), generated[UNKNOWN]]
    assert_close(found, torch.stack(expected))


def test_textrank_on_a_path():
    scores = rank(3, np.array([0, 1]), np.array([1, 2]))
    assert scores == pytest.approx([0.7703, 1.4595, 0.7703], abs=2e-4)


def test_textranks_keywords_are_the_best_connected_and_then_the_first():
    text = "the plum ferry and night ferry, a pear ferry"
    tokens = list(Tokenizer("word").tokens(text))
    chosen = [
        token.key for token, mark in zip(tokens, ranked_tokens(tokens, 2), strict=True) if mark
    ]
    assert chosen == ["plum", "ferry", "ferry", "ferry"]
    assert not ranked_tokens(list(Tokenizer("word").tokens("of the ,")), 2).any()


def test_kign_with_no_weight_on_keywords_is_the_pointer():
    pointer, kign = network_of("pointer", attention="additive"), network_of("kign", guide=False)
    batch = batch_of(marks=MARKS)
    assert not torch.allclose(kign(batch)["nll"], kign(batch_of())["nll"])
    weights = pointer.state_dict() | {"keyword_attention.weight": torch.zeros(8, 8)}
    for name in ("output.weight", "generate.weight"):  # [s; c] becomes [s; c; k]
        old = weights[name]
        weights[name] = torch.cat([old[:, :16], torch.zeros(len(old), 8), old[:, 16:]], 1)
    kign.load_state_dict(weights, strict=False)
    assert_close(kign(batch)["nll"], pointer(batch)["nll"])


def test_the_guides_mean_includes_the_state_after_the_new_token():
    network, tokens = network_of("kign"), tensor([[[START, A, ZORB]]] * 3)
    memory, start = network.encode(batch_of(marks=MARKS))
    _, state = network.decode(memory, start, tokens[..., :2], 0 * tokens[..., :2])
    inputs = {f"memory.{k}": v for k, v in memory.items()} | {"tokens": tokens[..., 2]}
    found = graphs.value(network, inputs | {f"state.{k}": v for k, v in state.items()})["value"]
    hidden, _ = network.decoder(network.embed(tokens) * network.input_scale, start)
    assert_close(found.exp(), network.guide(hidden.mean(1, keepdim=True), memory["gist"]).sigmoid())


def test_a_pairs_loss_is_one_for_a_tie_and_within_a_factor_of_e():
    tie, right, wrong = pair_loss(tensor([[0.3, 0.3], [8.0, -8.0], [-8.0, 8.0]])).tolist()
    assert tie == 1 and 1 / math.e < right < 0.37 and 2.71 < wrong < math.e


def test_keywords_are_listed_once_in_source_order():
    batch = batch_of()
    keywords = list_keywords(batch, torch.from_numpy(pad(MARKS, bool, 8)), training=False)
    listed = (keywords.places @ batch["source"][..., None].float())[:, :4, 0]
    assert listed.tolist() == [[ZORB, B, QUILL, 0], [QUILL, 0, 0, 0], [0, 0, 0, 0]]


def test_a_word_is_tagged_whole():
    text = "大桥 通车 GPU"
    tokens = list(Tokenizer("character").tokens(text.lower()))
    batch = {"traits": torch.from_numpy(describe_tokens(text, tokens, [0]))[None]}
    found = word_means(tensor([[1.0, 0, 0.1, 0.2, 0.4, 0.9]]), batch)
    assert_close(found, tensor([[0.5, 0.5, 0.1, 0.3, 0.3, 0.9]]))


def test_the_users_focus_stays_on_a_full_list():
    batch = batch_of([list(range(4, 52))], [[END]], [[0] * 47 + [1]])
    places = list_keywords(batch, batch["source"] > 0, training=False).places
    assert places[0].argmax(-1).tolist() == [*range(MOST_TOKENS - 1), 47]


def test_dual_copy_averages_its_pointers_or_falls_back_on_the_sentence():
    attention, on_keywords = tensor([[[0.4, 0.5, 0.1]]]), tensor([[[0.8, 0.2]]])
    places = torch.eye(3)[None, :2]
    assert_close(dual_pointer(attention, on_keywords, 0 * places), attention)
    pointer = dual_pointer(attention, on_keywords, places)
    prediction = Prediction(torch.zeros(1, 1, 2), attention, torch.zeros(1, 1), pointer)
    bias, source = tensor([0.3, 0.3, 0.2, 0.1, 0.1]).log(), tensor([[A, ZORB, QUILL]])
    found = target_log_probs(prediction, torch.zeros(5, 2), bias, source, tensor([[A]]))
    assert found.exp().item() == pytest.approx(0.35)


def test_fusions():
    context, state = torch.randn(2, 1, 3, 4)
    assert_close(Gated(4)(context, context, state), context)
    hierarchical = Hierarchical(4)
    nn.init.constant_(hierarchical.from_state.bias, 50)  # both weights near 1: no softmax
    assert_close(hierarchical(context, context, state), 2 * context)


def test_the_coselective_schedule():
    network, arrays = network_of("coselective").train(), arrays_of(marks=MARKS)
    for late in (False, True):
        lessons = [network.lesson(arrays, step, late) for step in range(250)]
        tagging = ["tagger_only" in lesson for lesson in lessons]
        assert {sum(tagging[start : start + 110]) for start in range(140)} == {10}
        assert ("given" in lessons[0]) != late
    terms = network({name: torch.from_numpy(array) for name, array in lessons[100].items()})
    terms["tagger"].backward()
    assert list(terms) == ["tagger"] and network.encoder.forwards[0].weight_ih_l0.grad.any()


def test_coselective_is_not_shown_the_references_keywords_in_evaluation():
    network, batch = network_of("coselective"), batch_of()
    assert_close(network(batch | {"keywords": 1 - batch["keywords"]}), network(batch))
