import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from conftest import (
    CHINESE,
    GENERATORS,
    ROOT,
    TINY,
    cli,
    linked_stories,
    people,
    posts,
    shop_rows,
    write_rows,
)
from rich.console import Console
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import keygist
from keygist import KeygistError
from keygist.config import FORMAT_VERSION
from keygist.io.reader import Reader
from keygist.models import build_network
from keygist.runtime.folder import Blueprint, read_weights
from keygist.training import checkpoint, run
from keygist.training.machine import has_fast_bf16
from keygist.training.pairs import ExampleFile
from keygist.training.preparing import open_splits
from keygist.training.preparing.generators import prepare
from keygist.training.settings import make_config, read_overrides
from keygist.training.trainer import Trainer


def train(files, out, architecture="pointer", steps=6, settings=None, **options):
    settings = TINY | {"dropout": 0.2} | (settings or {})
    return run.train(
        architecture, *files, out, steps=steps, settings=settings, threads=1, quiet=True, **options
    )


def saved(folder):
    return [
        (folder / name).read_bytes() for name in ("weights.safetensors", "README.md", "config.json")
    ]


def curves(folder):
    points = {}
    for path in (folder / "tensorboard").iterdir():
        events = EventAccumulator(str(path), purge_orphaned_data=False).Reload()
        for tag in events.Tags()["scalars"]:
            points.setdefault(tag, []).extend((e.step, e.value) for e in events.Scalars(tag))
    return {tag: sorted(found) for tag, found in points.items()}


def use_bf16(monkeypatch):
    if not has_fast_bf16("cpu"):  # PyTorch's own kernels emulate it; oneDNN's refuse
        monkeypatch.setattr("keygist.training.trainer.has_fast_bf16", lambda _: True)
        monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)


@pytest.fixture
def interrupt(monkeypatch):
    """Arranges for Ctrl-C in the middle of the given steps."""

    def at(*steps):
        update = Trainer.update

        def interrupted(trainer, *arguments):
            if trainer.progress.step in steps:
                signal.raise_signal(signal.SIGINT)
            return update(trainer, *arguments)

        monkeypatch.setattr(Trainer, "update", interrupted)

    return at


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        *((name, {}) for name in GENERATORS),
        ("pointer", {"optimizer": "adagrad", "average": "example", "schedule": "halving"}),
        ("abs", {"optimizer": "sgd", "schedule": "plateau", "max_norm": 1, "batch_size": 150}),
    ],
)
def test_resuming_after_ctrl_c_is_exact(shop, tmp_path, interrupt, architecture, settings):
    options = {"steps": 9, "settings": settings | {"max_output": 6}}
    whole = train(shop, tmp_path / "whole", architecture, **options)
    interrupt(3)
    with pytest.raises(KeyboardInterrupt):
        train(shop, tmp_path / "parts", architecture, **options)
    parts = train(shop, tmp_path / "parts", architecture, **options)
    assert saved(parts) == saved(whole)
    assert curves(parts) == curves(whole)
    assert {"train/nll", "train/learning_rate", "dev/nll"} <= set(curves(whole))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["parts", "whole"]


@pytest.mark.parametrize(("architecture", "make"), [("table2text", people), ("graph2seq", posts)])
def test_structured_models_resume_exactly_and_train_in_bf16(
    tmp_path, interrupt, monkeypatch, architecture, make
):
    files = [write_rows(tmp_path / "rows.jsonl", make(40, 1))] * 2
    options = {"steps": 9, "settings": {"precision": "auto", "accumulate": 2, "average": "example"}}
    use_bf16(monkeypatch)
    whole = train(files, tmp_path / "whole", architecture, **options)
    interrupt(4)
    with pytest.raises(KeyboardInterrupt):
        train(files, tmp_path / "parts", architecture, **options)
    assert saved(train(files, tmp_path / "parts", architecture, **options)) == saved(whole)
    losses = curves(whole)["train/nll"]
    assert losses[-1][1] < losses[0][1]


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("hm-gdc", {"optimizer": "muon", "context_from": 0.3, "accumulate": 2, "heads": 2}),
        ("hm-gdc", {"form": "recurrent", "context_from": 0.6, "average": "example"}),
        ("dca", {"objective": "reinforce", "order": "random", "batch_size": 4}),
    ],
)
def test_document_models_resume_exactly_in_bf16(
    tmp_path, interrupt, monkeypatch, architecture, settings
):
    rows = linked_stories(12, 1)
    if architecture == "hm-gdc":
        rows = [
            {"sentences": [r["text"]] * 3, "target": [r["summary"]] * 3} for r in shop_rows(12, 1)
        ]
    files = [write_rows(tmp_path / "rows.jsonl", rows)] * 2
    options = {"steps": 9, "settings": settings | {"precision": "auto"}}
    use_bf16(monkeypatch)
    whole = train(files, tmp_path / "whole", architecture, **options)
    interrupt(4)
    with pytest.raises(KeyboardInterrupt):
        train(files, tmp_path / "parts", architecture, **options)
    assert saved(train(files, tmp_path / "parts", architecture, **options)) == saved(whole)


def test_a_stray_accented_capital_does_not_make_a_lower_case_corpus_cased(tmp_path):
    rows = [{"text": "Álvaro is a german poet", "summary": "Álvaro is a german poet"}] * 4
    folder = train([write_rows(tmp_path / "rows.jsonl", rows)] * 2, tmp_path / "model", steps=1)
    vocabulary = keygist.load(folder).blueprint.vocabulary
    assert vocabulary.is_common("poet") and not vocabulary.is_common("german")


def test_the_best_step_and_the_patience_count_survive_a_restart(
    shop, tmp_path, interrupt, monkeypatch
):
    losses = {3: 2.0, 6: 1.0, 9: 3.0, 12: 4.0}
    monkeypatch.setattr(Trainer, "dev_loss", lambda trainer, _: losses[trainer.progress.step])
    options = {"steps": 30, "settings": {"patience": 2}}
    interrupt(9)
    with pytest.raises(KeyboardInterrupt):
        train(shop, tmp_path / "model", **options)
    assert (
        b"Of 12 steps, step 6 had the best" in saved(train(shop, tmp_path / "model", **options))[1]
    )


def test_resuming_after_a_kill_is_exact(shop, tmp_path):
    settings = TINY | {"dropout": 0.2}
    launch = (
        "import keygist.training.loop as loop; loop.CHECKPOINT_SECONDS = 0; import keygist.__main__"
    )
    arguments = [
        "train",
        "guided",
        "--train",
        shop[0],
        "--dev",
        shop[1],
        "--out",
        tmp_path / "killed",
    ]
    arguments += ["--steps=60", "--threads=1", *(f"--set={k}={v}" for k, v in settings.items())]
    with subprocess.Popen([sys.executable, "-c", launch, *arguments]) as process:
        while not (tmp_path / "killed.training/checkpoint.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "killed").exists()
    resumed, whole = (
        train(shop, tmp_path / name, "guided", steps=60) for name in ("killed", "whole")
    )
    assert saved(resumed) == saved(whole)


def test_a_failed_save_leaves_the_last_checkpoint(shop, tmp_path, interrupt, monkeypatch):
    whole = train(shop, tmp_path / "whole")
    interrupt(2)
    with pytest.raises(KeyboardInterrupt):
        train(shop, tmp_path / "model")

    def disk_full(_):
        raise OSError("no space left")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(checkpoint.os, "fsync", disk_full)
        train(shop, tmp_path / "model")
    assert saved(train(shop, tmp_path / "model")) == saved(whole)


def test_minutes_become_a_plan_once(shop, tmp_path, interrupt):
    interrupt(45)  # past the steps that are timed
    options = {"steps": None, "minutes": 30, "settings": {"max_epochs": 2}}
    with pytest.raises(KeyboardInterrupt):
        train(shop, tmp_path / "model", **options)
    assert json.loads((tmp_path / "model.training/plan.json").read_text())["steps"] == 2 * 38
    assert b"Of 76 steps" in saved(train(shop, tmp_path / "model", **options))[1]


def test_nothing_is_overwritten_unasked(shop, tmp_path, interrupt):
    model = train(shop, tmp_path / "model")
    before = saved(model)
    with pytest.raises(KeygistError, match="already holds a model"):
        train(shop, model, steps=7)
    assert saved(model) == before != saved(train(shop, model, steps=7, overwrite=True))

    (model / "notes.txt").write_text("mine")
    with pytest.raises(KeygistError, match="not a model's"):
        train(shop, model, overwrite=True)

    interrupt(1)
    with pytest.raises(KeyboardInterrupt):
        train(shop, tmp_path / "other")
    with pytest.raises(KeygistError, match="unfinished run"):
        train(shop, tmp_path / "other", steps=8)


def test_a_bad_row_is_named_or_skipped_on_request(shop, tmp_path):
    rows = shop_rows(3, 1)
    rows[1]["text"] = " "
    files = write_rows(tmp_path / "rows.jsonl", rows), shop[1]
    with pytest.raises(KeygistError, match=r"rows\.jsonl, row 2: `text` is empty"):
        train(files, tmp_path / "model")
    assert list(tmp_path.iterdir()) == [files[0]]
    model = train(files, tmp_path / "model", settings={"skip_bad_rows": True})
    assert b"on 2 pairs" in saved(model)[1]
    assert all(np.isfinite(array).all() for array in read_weights(model).values())


@pytest.mark.parametrize(
    ("architecture", "extra"),
    [
        ("guided", {}),
        ("pointer", {"coverage": True, "average": "example"}),
        ("kign", {"guide": False}),
    ],
)
def test_accumulated_gradients_equal_one_batch(shop, tmp_path, architecture, extra):
    gradients = []
    for parts in (1, 2):
        config = make_config(architecture, "en", None, TINY | extra | {"accumulate": parts})
        prepare(
            tmp_path,
            [ExampleFile(path, config, Reader()) for path in shop],
            config,
            None,
            Console(quiet=True),
        )
        torch.manual_seed(0)
        trainer = Trainer(build_network(Blueprint.read(tmp_path), {}), config.training, 1)
        batch = open_splits(tmp_path, config)[0].for_step(0)
        batch["target"][:5, 2:] = 0  # unequal lengths, so a mean of means would differ
        trainer.backward(batch)
        gradients.append([parameter.grad for parameter in trainer.model.parameters()])
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("architecture", "extra"),
    [
        ("pointer", {"attention": "additive"}),
        *((name, {}) for name in GENERATORS if name not in ("seq2seq", "pointer", "cgu")),
    ],
)
def test_bf16_trains(shop, tmp_path, monkeypatch, architecture, extra):
    use_bf16(monkeypatch)
    model = train(shop, tmp_path / "model", architecture, 12, extra | {"precision": "auto"})
    losses = curves(model)["dev/nll"]
    assert losses[-1][1] < losses[0][1]


def test_fine_tuning_starts_from_a_bundled_model(tmp_path):
    files = [
        write_rows(tmp_path / "rows.jsonl", [{"text": CHINESE, "summary": "小型客车免费"}] * 4)
    ] * 2
    options = {"start_from": "headline-zh", "quiet": True}
    same = run.train(
        "guided", *files, tmp_path / "same", steps=1, settings={"learning_rate": 0}, **options
    )
    assert keygist.headline(CHINESE, model=same) == keygist.headline(CHINESE)
    tuned = run.train("guided", *files, tmp_path / "tuned", steps=30, **options)
    assert str(keygist.headline(CHINESE, model=tuned)) == "小型客车免费"


def test_a_moved_folder_gives_the_same_output(trained, tmp_path):
    rows, moved = shop_rows(3, 5), shutil.copytree(trained("subword"), tmp_path / "搬走")
    assert keygist.headline(rows, model=moved) == keygist.headline(rows, model=trained("subword"))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "config.json",
            b'"format_version": 1',
            b'"format_version": 7',
            f"version 7.*up to {FORMAT_VERSION}",
        ),
        ("config.json", b'"beam"', b'"beam_szie"', "beam_szie"),
        ("weights.safetensors", b"dtype", b"d", r"weights\.safetensors"),
        ("step.onnx", b"Softmax", b"x", r"step\.onnx"),
    ],
)
def test_a_damaged_folder_is_explained(trained, tmp_path, name, old, new, message):
    path = shutil.copytree(trained("pointer"), tmp_path / "model") / name
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(KeygistError, match=message):
        keygist.load(path.parent)


def test_settings_come_from_the_file_and_then_from_set(tmp_path):
    (tmp_path / "run.toml").write_text("[network]\nhidden = 64\nembedding = 16\n")
    config = make_config(
        "pointer", "en", None, read_overrides(tmp_path / "run.toml", ["hidden=32"])
    )
    assert (config.network.hidden, config.network.embedding) == (32, 16)


@pytest.mark.parametrize(
    ("architecture", "overrides", "message"),
    [
        ("pointer", {"beam_szie": 3}, "beam_szie"),
        ("pointer", {"hidden": "many"}, "hidden"),
        ("pointer", {"coverage": True, "attention": "dot"}, "additive"),
        ("poynter", {}, "poynter"),
        ("pointer", {"fusion": "gated"}, "`fusion` is a setting of coselective only"),
        ("pointer", {"recombine": 5}, "abs only"),
        ("kign", {"attention": "dot"}, "additive attention only"),
        ("kign", {"input_feeding": True}, "guide=false"),
        ("cgu", {"convolution": "none", "self_attention": "none"}, "the gate needs"),
        ("abs", {"overlap": "1, 2"}, "overlap"),
    ],
)
def test_bad_settings_are_named(architecture, overrides, message):
    with pytest.raises(KeygistError, match=message):
        make_config(architecture, "en", None, overrides)


@pytest.mark.parametrize("architecture", [name for name in GENERATORS if name != "guided"])
def test_a_papers_preset_trains_and_yields_to_the_users_settings(shop, tmp_path, architecture):
    paper = make_config(architecture, "en", None, {}, "paper")
    assert paper.training.optimizer != "adamw" and paper.training.weight_decay == 0
    small = {"embedding": 8, "hidden": 12, "beam": 2, "min_output": 0, "max_output": 5}
    options = {"preset": "paper", "settings": small, "steps": 2, "threads": 1, "quiet": True}
    model = keygist.load(run.train(architecture, *shop, tmp_path / "model", **options))
    config = model.blueprint.config
    assert (config.network.hidden, config.training) == (12, paper.training)
    assert keygist.headline("Mira sold some kites.", model=model).output


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [("constant", [8, 8, 8, 8]), ("halving", [8, 8, 4, 2]), ("plateau", [8, 8, 4, 4])],
)
def test_the_papers_schedules_by_epoch(shop, tmp_path, monkeypatch, schedule, rates):
    monkeypatch.setattr(
        Trainer, "dev_loss", lambda self, _: [2, 3, 1, 1][self.progress.step // 3 - 1]
    )
    settings = {"schedule": schedule, "halve_after": 2, "learning_rate": 0.008, "batch_size": 200}
    model = train(shop, tmp_path / "model", steps=None, epochs=4, settings=settings)
    found = [round(1000 * rate) for _, rate in curves(model)["train/learning_rate"]]
    assert found == [rate for rate in rates for _ in range(3)]


def test_a_cached_corpus_is_tokenised_once_and_only_for_the_same_data(shop, tmp_path, monkeypatch):
    plain = train(shop, tmp_path / "plain", "copynet")
    train(shop, tmp_path / "first", cache=tmp_path / "cache")
    monkeypatch.setattr("keygist.training.preparing.generators.prepare", lambda *_, **__: 1 / 0)
    assert saved(train(shop, tmp_path / "next", "copynet", cache=tmp_path / "cache")) == saved(
        plain
    )
    for files, settings in [(shop[::-1], {}), (shop, {"window": 9}), (shop, {"guide": True})]:
        with pytest.raises(ZeroDivisionError):
            train(files, tmp_path / "other", settings=settings, cache=tmp_path / "cache")


def test_train_saves_the_weights_that_mert_finds(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("keygist.training.stages.tune", lambda *_: (np.arange(4.0), 0, 1))
    for name, settings, saved_weights in [
        ("plus", {}, (0, 1, 2, 3)),
        ("abs", {"mert": "off"}, (0,) * 4),
    ]:
        model = train(shop, tmp_path / name, "abs", 1, settings)
        assert Blueprint.read(model).config.search.overlap == saved_weights


@pytest.mark.parametrize("architecture", ["abs", "kign", "coselective"])
def test_a_text_with_no_words_trains_and_one_that_is_all_code_is_named(tmp_path, architecture):
    rows = [{"text": "?!", "summary": "…"}, *shop_rows(3, 1)]
    files = [write_rows(tmp_path / "rows.jsonl", rows)] * 2
    assert train(files, tmp_path / "model", architecture, 2, {"max_output": 4}).exists()
    write_rows(files[0], [*rows, {"text": "```\nx = 1\n```", "summary": "Code"}])
    with pytest.raises(KeygistError, match="row 5"):
        train(files, tmp_path / "other", architecture, 2)


def test_a_thinned_file_is_drawn_from_end_to_end(tmp_path):
    rows = [{"text": "some text", "summary": str(number)} for number in range(12)]
    file = ExampleFile(
        write_rows(tmp_path / "rows.jsonl", rows), make_config("pointer", "en", None, {}), Reader()
    )
    file.share = 0.25
    assert [example.references[0] for example in file] == ["0", "4", "8"]


def test_a_folder_of_format_version_1_still_opens():
    """Never make this fixture again: it stands for the models that users have saved."""
    folder, text = (
        ROOT / "tests/fixtures/format-1",
        "Last week Zorbin sold some kites. It was cold.",
    )
    assert str(keygist.headline(text, model=folder)) == "Zorbin sells kites"
    network = build_network(Blueprint.read(folder), {})
    network.load_state_dict({name: torch.tensor(a) for name, a in read_weights(folder).items()})


def test_a_checkpoint_of_format_version_1_still_resumes(tmp_path, capsys):
    """Never make this fixture again: it stands for the runs that users have left unfinished."""
    shutil.copytree(ROOT / "tests/fixtures/checkpoint-1", tmp_path / "model.training")
    rows, settings = (
        write_rows(tmp_path / "rows.jsonl", shop_rows(16, 1)),
        {"embedding": 4, "hidden": 4},
    )
    out = run.train(
        "pointer", rows, rows, tmp_path / "model", steps=8, settings=settings, threads=1
    )
    assert "Resuming at step 5 of 8" in capsys.readouterr().err
    assert keygist.headline("Mira sold some kites.", model=out).output


def test_training_reads_a_pipe_and_parallel_files(tmp_path):
    rows = shop_rows(20, 1)
    for field in ("text", "summary"):
        (tmp_path / field).write_text("\n".join(row[field] for row in rows))
    arguments = (
        "train pointer --train - --dev text summary --out m --steps 2 --set hidden=8".split()
    )
    done = cli(*arguments, stdin="\n".join(map(json.dumps, rows)), cwd=tmp_path)
    assert done.returncode == 0 and done.stderr.count("20 pairs") == 2
