"""`keygist train`, from raw pairs to a model folder."""

import math
import os
import shutil
import time
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from rich.console import Console

from keygist.errors import KeygistError
from keygist.models.base import Generator
from keygist.runtime.folder import WEIGHTS, Blueprint, locate, read_weights, replacing
from keygist.text.script import detect_language
from keygist.training import workspace
from keygist.training.budget import steps_until, thin_to_fit
from keygist.training.export import build_network, export_model, write_card
from keygist.training.loop import CURVES, fit
from keygist.training.pairs import PairFile
from keygist.training.prepare import open_batches, prepare
from keygist.training.settings import make_config
from keygist.training.trainer import Trainer

PathLike = str | os.PathLike[str]

DEFAULT_MINUTES = 10.0


def train(
    architecture: str,
    train: PathLike,
    dev: PathLike,
    out: PathLike,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    start_from: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    encoding: str | None = None,
    quiet: bool = False,
    started: float | None = None,
) -> Path:
    """Train a model into the folder `out`, or resume the same call if it was cut short.

    `minutes` counts from `started`, a `time.monotonic()` reading that defaults to now.
    """
    deadline = (started or time.monotonic()) + 60 * (minutes or DEFAULT_MINUTES)
    _check_options(minutes, steps, threads, device)
    folder = Path(out).resolve()
    workspace.check_output(folder, overwrite)
    console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
    base_folder = locate(start_from) if start_from else None
    base = Blueprint.read(base_folder) if base_folder else None
    sample = islice(PairFile(Path(train), True, encoding), 200)
    language = detect_language(" ".join(pair.summary[:20] for pair in sample))
    config = make_config(architecture, language, base.config if base else None, settings or {})
    skip = config.training.skip_bad_rows
    files = PairFile(Path(train), skip, encoding), PairFile(Path(dev), skip, encoding)
    inputs = [file.path for file in files] + ([base_folder / WEIGHTS] if base_folder else [])
    fingerprint = workspace.fingerprint(inputs, minutes, steps)
    if threads:
        torch.set_num_threads(threads)

    with workspace.open_workspace(folder) as work, torch.random.fork_rng(devices=[]):
        plan = workspace.resumable_plan(work, fingerprint, config, overwrite)
        if plan is None:
            if not steps:
                thin_to_fit(deadline, files, config.text, work)
            prepare(work, files, config, base, console)
        blueprint = Blueprint.read(work)
        batches, dev_batches = open_batches(work, config)

        def new_trainer() -> Trainer:
            return Trainer(_first_weights(blueprint, base_folder), config.training, device)

        if plan is None:
            plan = workspace.Plan(
                fingerprint, steps or steps_until(deadline, new_trainer(), batches, dev_batches)
            )
            workspace.write_plan(work, plan)
        trainer = new_trainer()
        fit(trainer, batches, dev_batches, plan.steps, work, console)
        workspace.check_output(folder, overwrite)  # a model may have been put there meanwhile
        with replacing(folder, work) as new:
            export_model(blueprint, {name: t.numpy() for name, t in trainer.best.items()}, new)
            write_card(new, config, len(batches.corpus), trainer.progress, base_folder)
            shutil.copytree(work / CURVES, new / CURVES)
    best = trainer.progress
    console.print(f"Saved {os.fspath(out)} (step {best.best_step}, dev loss {best.best_loss:.3f}).")
    return Path(out)


def _check_options(
    minutes: float | None, steps: int | None, threads: int | None, device: str
) -> None:
    if minutes is not None and steps is not None:
        raise KeygistError("give --minutes or --steps, not both")
    for name, value in (("minutes", minutes), ("steps", steps), ("threads", threads)):
        if value is not None and not 0 < value < math.inf:
            raise KeygistError(f"--{name} must be above 0, not {value}")
    if device != "cpu" and not (device == "cuda" and torch.cuda.is_available()):
        raise KeygistError(f"device {device!r} is not available here: use cpu")


def _first_weights(blueprint: Blueprint, base_folder: Path | None) -> Generator:
    torch.manual_seed(blueprint.config.training.seed)
    return build_network(blueprint, read_weights(base_folder) if base_folder else {})
