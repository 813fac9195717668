"""What every architecture must do, from raw pairs to the exported model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from conftest import CANNOT_COPY, VARIANTS, shop_rows
from msgspec.structs import replace

import keygist
from keygist.features.vocabulary import END, START
from keygist.models import build_network
from keygist.runtime.folder import read_weights
from keygist.search.batch import beam_search
from keygist.search.briefing import make_brief
from keygist.search.draft import Draft
from keygist.search.guidance import Guidance
from keygist.search.overlap import Overlap
from keygist.search.protocol import Bias
from keygist.text.document import Document

every_variant = pytest.mark.parametrize("variant", VARIANTS)


def rows_for(variant, count=20):
    return shop_rows(count, seed=3, names=variant not in CANNOT_COPY)


def prepared(model, texts):
    briefs = [make_brief(Document(text), Guidance(), *model.blueprint) for text in texts]
    return briefs, model.arrays(briefs)


@every_variant
def test_it_learns_a_tiny_task_with_names_it_never_saw(trained, variant):
    rows = rows_for(variant)
    results = keygist.headline(rows, model=trained(variant))
    assert (
        sum(str(result) == row["summary"] for result, row in zip(results, rows, strict=True)) >= 18
    )


@every_variant
def test_batch_equals_single_also_across_threads(trained, variant):
    model, rows = keygist.load(trained(variant)), [*rows_for(variant), {"text": ""}]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda row: keygist.headline(row, model=model, count=2), rows))
    together = keygist.headline(rows, model=model, count=2)
    assert [(r.output, r.alternatives, r.spans) for r in together] == [
        (r.output, r.alternatives, r.spans) for r in alone
    ]


@every_variant
def test_guidance_holds(trained, variant):
    options = {"require": ["Quill", "market"], "avoid": ["sells"], "words": 5}
    for result in keygist.headline(rows_for(variant, 6), model=trained(variant), **options):
        words = result.output.lower().replace(".", " ").split()
        assert {"quill", "market"} <= set(words) and "sells" not in words and len(words) <= 5


@pytest.mark.parametrize("variant", [name for name in VARIANTS if name != "subword"])
def test_search_scores_equal_teacher_forcing_in_pytorch(trained, variant):
    """The search sees a padded batch one step at a time; PyTorch, one whole row."""
    model = keygist.load(trained(variant))
    network = build_network(model.blueprint, read_weights(trained(variant))).eval()
    texts = [row["text"] for row in rows_for(variant, 5)]
    briefs, arrays = prepared(model, texts)
    search = replace(model.blueprint.config.search, overlap=(0.5, 0.25, -0.5, -1))
    beams = beam_search(model.engine.start(arrays), briefs, search, count=3)
    assert all(beam.finished() for beam in beams)
    for text, beam in zip(texts, beams, strict=True):
        for finished in beam.finished():
            target = [*finished.draft.tokens(), END]
            batch = {name: torch.from_numpy(a) for name, a in prepared(model, [text])[1].items()}
            batch |= {"target": torch.tensor([target]), "keywords": batch["focus"]}
            nll = network(batch | {"budget": batch["target"] * 0})["nll"]
            bonus = Overlap([beam.brief.writer.source_ids]).sums(0, target) @ search.overlap
            assert bonus - nll.item() == pytest.approx(finished.log_prob, abs=1e-4)


@every_variant
def test_a_step_sums_to_one_and_beam_one_is_greedy(trained, variant):
    model, text = keygist.load(trained(variant)), rows_for(variant)[0]["text"]
    [brief], arrays = prepared(model, [text])
    decoding, tokens, nothing = model.engine.start(arrays), [START], np.zeros((1, 1, 1), np.int64)
    while tokens[-1] != END:
        step = decoding.step(nothing + tokens[-1], nothing, nothing, top=10_000)
        assert np.exp(step.log_probs).sum() == pytest.approx(1, abs=1e-4)
        tokens.append(int(step.ids[0, 0, 0]))
    greedy = brief.writer.extend_all(Draft(), tokens[1:-1]).text
    assert str(keygist.headline(text, model=model, beam=1, raw=True)).lower() == greedy


def test_a_step_takes_several_tokens_and_a_bias(trained):
    model = keygist.load(trained("guided"))
    [brief], arrays = prepared(model, ["Today Zorb sold some kites."])
    tokens = np.array([[[START, *brief.writer.tokens.encode(["zorb"])]]])
    nothing = np.zeros((1, 1, 1), np.int64)
    plain = model.engine.start(arrays).step(tokens, tokens * 0, nothing, top=4)
    assert brief.writer.tokens.key(plain.ids[0, 0, 0]) == "sells"

    bias = Bias(plain.ids[..., [0, 3]], np.array([[[-99, 99]]], np.float32))
    biased = model.engine.start(arrays).step(tokens, tokens * 0, plain.ids[..., :1], 3, bias)
    assert biased.ids.tolist() == plain.ids[..., [3, 1, 2]].tolist()
    assert biased.asked == pytest.approx(plain.log_probs[..., :1] - 99)
