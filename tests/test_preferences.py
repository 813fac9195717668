"""The recipe that tunes a headline model on its own judged samples."""

import json
import subprocess
import sys

import pytest
from conftest import CHINESE, ROOT

import keygist
from keygist.runtime.likelihood import log_likelihoods

ROW = {"text": CHINESE, "summary": "青川湾跨海大桥将通车", "style": "news"}


def run(script, *arguments):
    command = [sys.executable, ROOT / "recipes/preferences" / script, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def log_probs(model, texts):
    return log_likelihoods(model, model.raw_brief(CHINESE), texts)[:, 0]


def test_a_sample_is_judged_by_its_likeness_to_the_reference(tmp_path):
    (train := tmp_path / "train.jsonl").write_text(json.dumps(ROW))
    samples = json.loads(run("sample.py", "headline-zh", train, "0", "1"))["samples"]
    model = keygist.load("headline-zh")
    key = model.raw_brief(CHINESE).writer.tokens.key
    texts = ["".join(map(key, sample["tokens"])) for sample in samples]
    assert len(set(texts)) == len(texts) > 1
    for text, sample in zip(texts, samples, strict=True):
        scores = keygist.score([text], [ROW["summary"]])
        assert sample["rouge"] == pytest.approx(
            (scores["rouge1"] + scores["rouge2"]) / 200, abs=1e-3
        )


def test_tuning_favours_the_sample_without_faults_even_over_the_reference(tmp_path):
    train, samples, out = tmp_path / "train.jsonl", tmp_path / "samples.jsonl", tmp_path / "tuned"
    model, texts = keygist.load("headline-zh"), ["大桥全长约八公里", ROW["summary"]]
    encode, before = model.raw_brief(CHINESE).writer.tokens.encode, log_probs(model, texts)
    judged = [
        {"tokens": encode(text), "rouge": rouge, "faults": faults}
        for text, rouge, faults in zip(texts, (0.9, 1), (0, 9), strict=True)
    ]
    train.write_text(json.dumps(ROW))
    samples.write_text((json.dumps(ROW | {"samples": judged}) + "\n") * 96)
    run("tune.py", "headline-zh", train, samples, out)
    sound, faulty = log_probs(keygist.load(out), texts) - before
    assert sound > faulty + 0.5
