import math

import pytest
import torch
from torch import nn, tensor
from torch.testing import assert_close

from keygist.layers.attention import coverage_loss
from keygist.layers.encoders import BiRNN
from keygist.layers.fused import additive_scores, picked_log_softmax
from keygist.layers.gates import SelectiveGate
from keygist.layers.heads import Prediction, target_log_probs
from keygist.layers.trail import follow_trail, start_trail
from keygist.torch_engine.int8 import int8_linear
from keygist.training.muon import Muon

UNKNOWN, A, B, ZORB = 1, 4, 5, 9
SOURCE = tensor([[A, ZORB, ZORB]])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def head(targets, switch):
    steps = len(targets)
    bias = tensor([0, 0.2, 0, 0, 0.5, 0.3]).log().clamp(min=-1e4).requires_grad_()
    attention = tensor([[[0.2, 0.5, 0.3]] * steps], requires_grad=True)
    logit = torch.full((1, steps), switch, requires_grad=True)
    prediction = Prediction(torch.zeros(1, steps, 2), attention, logit)
    return target_log_probs(prediction, torch.zeros(6, 2), bias, SOURCE, tensor([targets])), (
        bias,
        attention,
        logit,
    )


def test_the_switch_head_adds_up_repeated_source_words():
    log_probs, _ = head([A, B, UNKNOWN, ZORB], math.log(0.6 / 0.4))
    assert_close(log_probs.exp(), tensor([0.38, 0.18, 0.12, 0.32]))


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize(("target", "switch"), [(ZORB, 100.0), (B, -100.0)])
def test_a_saturated_switch_keeps_finite_gradients(target, switch, bf16):
    with torch.autocast("cpu", enabled=bf16):
        log_probs, leaves = head([target], switch)
    log_probs.sum().backward()
    assert all(value.isfinite().all() for value in (log_probs, *(leaf.grad for leaf in leaves)))


def test_coverage_leaves_out_the_current_step_and_padding():
    assert_close(
        coverage_loss(tensor([[[1, 0, 0], [0.6, 0.4, 0], [0.5, 0.5, 0]]])), tensor([[0, 0.6, 0.9]])
    )
    assert_close(coverage_loss(tensor([[[0.7, 0.3], [0.4, 0.6]]])), tensor([[0, 0.7]]))


def test_a_gate_with_zero_weights_halves():
    gate, states = SelectiveGate(4), torch.randn(2, 3, 4)
    for parameter in gate.parameters():
        nn.init.zeros_(parameter)
    assert_close(states * gate(states, torch.randn(2, 4)), states / 2)


def test_the_padded_bilstm_equals_pytorchs_on_each_row_alone():
    ours, theirs = BiRNN(3, 8, 1), nn.LSTM(3, 4, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in ours.backwards[0].state_dict().items()}
    theirs.load_state_dict(ours.forwards[0].state_dict() | backwards)
    inputs, lengths = torch.randn(3, 6, 3), [6, 1, 4]
    states, summary = ours(inputs, torch.arange(6) < tensor(lengths)[:, None])
    for row, length in enumerate(lengths):
        expected, (final, _) = theirs(inputs[row, :length])
        assert_close(states[row, :length], expected)
        assert_close(summary[row], final.flatten())


def assert_same_with_gradients(ours, plain, leaves):
    weights = torch.randn_like(plain)
    assert_close(ours, plain)
    assert_close(*(torch.autograd.grad((each * weights).sum(), leaves) for each in (ours, plain)))


@pytest.mark.parametrize("queries", [1, 3])
def test_fused_additive_scores_equal_the_formula(queries):
    leaves = q, k, v = [
        torch.randn(size, requires_grad=True) for size in ((2, queries, 8), (2, 5, 8), (8,))
    ]
    assert_same_with_gradients(
        additive_scores(q, k, v), torch.tanh(q[:, :, None] + k[:, None]) @ v, leaves
    )


def test_fused_log_softmax_equals_the_formula():
    logits, picks = (80 * torch.randn(4, 9)).requires_grad_(), tensor([0, 3, 3, 8])
    plain = logits.log_softmax(-1)[range(4), picks], logits.logsumexp(-1)
    ours = picked_log_softmax(logits, picks)
    assert_same_with_gradients(torch.stack(ours), torch.stack(plain), [logits])


def test_int8_is_close_and_ignores_other_rows():
    inputs, weight, bias = (
        torch.randn(2, 1, 64) * tensor([1, 100])[:, None, None],
        torch.randn(9, 64),
        torch.randn(9),
    )
    first = int8_linear(inputs, weight, bias)[:1]
    assert torch.equal(first, int8_linear(inputs[:1], weight, bias))
    assert_close(first, nn.functional.linear(inputs[:1], weight, bias), atol=0.3, rtol=0)


def test_the_trail_follows_the_longest_match_and_ticks_off_focus_words():
    source, focus = tensor([[7, 5, 8, 6, 5, 9]]), tensor([[0.0, 0, 0, 1, 0, 1]])
    trail = follow_trail(source, focus, tensor([[[6, 5]]]), start_trail(source))
    assert trail.cursor[0].argmax(-1).tolist() == [3, 4]
    assert trail.pending[0, -1].tolist() == [0, 0, 0, 0, 0, 1]


def test_muon_steps_as_pytorchs_does():
    torch.manual_seed(0)
    ours = [torch.randn(shape, requires_grad=True) for shape in ((6, 20), (20, 6))]
    theirs = [weight.detach().clone().requires_grad_() for weight in ours]
    optimizers = (
        Muon([{"params": ours, "lr": 0.1}], 0.3, bf16=False),
        torch.optim.Muon(theirs, 0.1, 0.3, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        for optimizer in optimizers:
            optimizer.step()
    assert all(torch.allclose(a, b, atol=5e-3) for a, b in zip(ours, theirs, strict=True))
