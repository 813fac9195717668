"""`keygist train`, from raw pairs to a model folder."""

import math
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from rich.console import Console

from keygist.config import SCORERS
from keygist.errors import KeygistError
from keygist.io.paths import PathLike, Source, list_files
from keygist.io.reader import Reader
from keygist.models import build_network
from keygist.runtime.folder import WEIGHTS, Blueprint, locate, read_weights, replacing
from keygist.torch_engine.engine import check_device
from keygist.training import workspace
from keygist.training.batches import BatchSource
from keygist.training.budget import steps_until, thin_to_fit
from keygist.training.cache import cache_entry, prepare_once
from keygist.training.export import write_card
from keygist.training.loop import CURVES, fit
from keygist.training.pairs import ExampleFile
from keygist.training.preparing import linkers, open_splits, preparation_for
from keygist.training.settings import make_config
from keygist.training.sources import condensing_helps, language_of, rereadable
from keygist.training.stages import finish_model, stage_count
from keygist.training.team import Team
from keygist.training.trainer import Trainer

DEFAULT_MINUTES = 10.0


def train(
    architecture: str,
    train: Source,
    dev: Source,
    out: PathLike,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    start_from: PathLike | None = None,
    entities: PathLike | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    cache: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    encoding: str | None = None,
    format: str | None = None,
    text_field: str | None = None,
    summary_field: str | None = None,
    quiet: bool = False,
    started: float | None = None,
) -> Path:
    """Train a model into the folder `out`, or resume the same call if it was cut short.

    `minutes` counts from `started`, a `time.monotonic()` reading that defaults to now.
    """
    deadline = (started or time.monotonic()) + 60 * (minutes or DEFAULT_MINUTES)
    _check_options({"minutes": minutes, "steps": steps, "epochs": epochs}, threads, device)
    if entities and architecture != "dca":
        raise KeygistError("--entities is for `dca` only")
    folder = Path(out).resolve()
    workspace.check_output(folder, overwrite)
    team = Team.join(device)
    console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
    base_folder = locate(start_from) if start_from else None
    base = Blueprint.read(base_folder) if base_folder else None
    reader = Reader(encoding, format, text_field, summary_field)
    if threads:
        torch.set_num_threads(threads)
    if not team.leads:
        _follow(team, workspace.folder_for(folder), base_folder)
        return Path(out)

    with ExitStack() as stack:
        sources = [stack.enter_context(rereadable(source)) for source in (train, dev)]
        language = language_of(sources[0], architecture, reader)
        config = make_config(
            architecture, language, base.config if base else None, settings or {}, preset
        )
        files = ExampleFile(sources[0], config, reader), ExampleFile(sources[1], config, reader)
        inputs = [Path(file) for paths in sources for path in paths for file in list_files(path)]
        inputs += [base_folder / WEIGHTS] if base_folder else []
        inputs += map(Path, list_files(entities)) if entities else []
        named = {"format": format, "text": text_field, "summary": summary_field}
        options = [item for item in named.items() if item[1]]
        budget = [minutes, steps, epochs] if epochs else [minutes, steps]
        fingerprint = workspace.fingerprint(inputs, *budget, *options)
        work = stack.enter_context(workspace.open_workspace(folder))
        stack.enter_context(torch.random.fork_rng(devices=[]))
        plan = workspace.resumable_plan(work, fingerprint, config, overwrite)
        if plan is None:
            if config.text.condense is None and architecture not in (*SCORERS, "dca"):
                config = config.condensing(condensing_helps(files[1], config.text))
            if not (steps or epochs):
                thin_to_fit(deadline, files, config, work)
            prepare = preparation_for(config).prepare
            write = partial(
                partial(linkers.prepare, entities=entities) if entities else prepare,
                files=files,
                config=config,
                base_folder=base_folder,
                console=console,
            )
            if cache:
                data = workspace.fingerprint(inputs, encoding, *options)
                entry = cache_entry(Path(cache), data, files, config)
                prepare_once(entry, work, config, write)
            else:
                write(work)
            trial, batches, dev_batches = _open(work, base_folder, replace(team, joined=False))
            steps = epochs * batches.per_epoch if epochs else steps
            steps = steps or steps_until(deadline, trial, batches, dev_batches, stage_count(config))
            del trial
            plan = workspace.Plan(fingerprint, steps)
            workspace.write_plan(work, plan)
        team.wait()
        trainer, batches, dev_batches = _open(work, base_folder, team)
        fit(trainer, batches, dev_batches, plan.steps, work, console)
        workspace.check_output(folder, overwrite)  # a model may have been put there meanwhile
        with replacing(folder, work) as new:
            weights = {name: tensor.numpy() for name, tensor in trainer.best.items()}
            finish_model(Blueprint.read(work), weights, files, plan.steps, new, console)
            write_card(new, config, batches.examples, trainer.progress, base_folder)
            shutil.copytree(work / CURVES, new / CURVES)
    team.wait()
    best = trainer.progress
    console.print(f"Saved {os.fspath(out)} (step {best.best_step}, dev loss {best.best_loss:.3f}).")
    return Path(out)


def _check_options(budgets: dict[str, float | None], threads: int | None, device: str) -> None:
    if sum(value is not None for value in budgets.values()) > 1:
        raise KeygistError("give only one of --minutes, --steps and --epochs")
    for name, value in [*budgets.items(), ("threads", threads)]:
        if value is not None and not 0 < value < math.inf:
            raise KeygistError(f"--{name} must be above 0, not {value}")
    check_device(device)


def _follow(team: Team, work: Path, base_folder: Path | None) -> None:
    """The part of every process but the first, which prepares the run and saves it."""
    team.wait()
    fit(*_open(work, base_folder, team), workspace.read_plan(work).steps, work, Console(quiet=True))
    team.wait()


def _open(
    work: Path, base_folder: Path | None, team: Team
) -> tuple[Trainer, BatchSource, BatchSource]:
    blueprint = Blueprint.read(work)
    batches, dev_batches = open_splits(work, blueprint.config)
    # `prepare` may have left weights in `work`: a scorer's counts, or rows for new fields.
    folder = work if (work / WEIGHTS).exists() else base_folder
    torch.manual_seed(blueprint.config.training.seed)
    network = build_network(blueprint, read_weights(folder) if folder else {})
    return (
        Trainer(network, blueprint.config.training, batches.per_epoch, team),
        batches,
        dev_batches,
    )
