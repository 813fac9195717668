"""The PyTorch engine, here on the CPU; and the same with training on a GPU, where there is one."""

import numpy as np
import pytest
import torch
from conftest import CHINESE, ENGLISH, TINY, VARIANTS, people, posts, shop_rows

import keygist
from keygist.torch_engine.engine import TorchEngine, moved
from keygist.training.run import train

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
every_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


def on(device, folder):
    model = keygist.load(folder)
    if device == "cuda":
        return {"model": model, "device": device}
    assert isinstance(moved(model, device).engine, TorchEngine)
    return {"model": moved(model, device)}


@every_device
@pytest.mark.parametrize("variant", [name for name in VARIANTS if name != "subword"])
def test_the_engines_write_the_same(trained, variant, device):
    rows, folder = shop_rows(12, 5), trained(variant)
    rows[0]["require"], rows[1]["avoid"] = ["cold"], ["sells"]
    assert keygist.headline(rows, **on(device, folder)) == keygist.headline(rows, model=folder)


@every_device
def test_the_engines_describe_and_comment_alike(structured, device):
    for job, folder, rows in (
        (keygist.describe, structured("table2text"), people(6, 5)),
        (keygist.comment, structured("graph2seq"), posts(6, 5)),
    ):
        assert job(rows, **on(device, folder)) == job(rows, model=folder)


@every_device
def test_the_engines_explain_alike(trained, device):
    text, folder = shop_rows(1, 5)[0]["text"], trained("guided")
    ours, theirs = keygist.explain(text, **on(device, folder)), keygist.explain(text, model=folder)
    assert np.allclose(ours.attention, theirs.attention, atol=5e-3)
    assert np.allclose(ours.gate, theirs.gate, atol=5e-3)


@needs_gpu
def test_the_bundled_models_run_with_the_gpu_named():
    results = keygist.headline([CHINESE, ENGLISH], device="cuda", chars=40)
    assert all(0 < len(result.output) <= 40 and not result.fallback for result in results)
    assert keygist.keywords(ENGLISH, device="cuda") == keygist.keywords(ENGLISH)


@needs_gpu
@pytest.mark.parametrize("variant", ["pointer", "guided", "copynet", "kign", "coselective"])
def test_training_on_a_gpu_in_bf16_learns_to_copy(shop, tmp_path, variant):
    architecture, extra = VARIANTS[variant]
    settings = TINY | extra | {"precision": "auto"}
    out = train(architecture, *shop, tmp_path / "m", steps=160, settings=settings, device="cuda")
    rows = shop_rows(20, 5)
    outputs = map(str, keygist.headline(rows, model=out))
    assert sum(text == row["summary"] for text, row in zip(outputs, rows, strict=True)) >= 18


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
@pytest.mark.parametrize("job", [keygist.headline, keygist.summarize, keygist.keywords])
def test_a_missing_gpu_is_named(job):
    with pytest.raises(keygist.KeygistError, match="'cuda' is not available here"):
        job(ENGLISH, device="cuda")
