"""The training loop: progress bar, curves, dev-set selection, checkpoints and Ctrl-C."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import progress as bars
from rich.console import Console
from torch.utils.tensorboard import SummaryWriter

from keygist.training.batches import BatchSource
from keygist.training.trainer import Trainer

CHECKPOINT, CURVES = "checkpoint.safetensors", "tensorboard"
CHECKPOINT_SECONDS = 30.0


def evaluation_interval(steps: int, evaluations: int, dev: BatchSource) -> int:
    """Rare enough that the dev set takes at most a tenth of the time."""
    return min(steps, max(-(-steps // evaluations), 3 * dev.per_epoch))


def fit(
    trainer: Trainer,
    train: BatchSource,
    dev: BatchSource,
    steps: int,
    folder: Path,
    console: Console,
) -> None:
    """Train to step `steps`, from the checkpoint in `folder` if it has one."""
    checkpoint = folder / CHECKPOINT
    if checkpoint.exists():
        trainer.restore(checkpoint)
        console.print(f"Resuming at step {trainer.progress.step} of {steps}.")
    progress, settings, team = trainer.progress, trainer.settings, trainer.team
    interval = evaluation_interval(steps, settings.evaluations, dev)
    saved_at = time.monotonic()
    with (
        _curves(folder / CURVES if team.leads else None, progress.step) as plot,
        _bar(console) as bar,
        _deferred_interrupt() as interrupted,
    ):
        task = bar.add_task("training", total=steps, completed=progress.step)
        while progress.step < steps and progress.stale < settings.patience:
            batch = train.for_step(progress.step, progress.step / steps, team.share)
            figures = trainer.update(batch, steps)
            for name, value in figures.items():
                plot(f"train/{name}", value, progress.step)
            shown = f"loss {figures['nll']:.2f}" if "nll" in figures else None
            bar.update(task, advance=1, description=shown)
            if progress.step % interval == 0 or progress.step == steps:
                loss = trainer.dev_loss(dev)
                trainer.keep_if_best(loss)
                plot("dev/nll", loss, progress.step)
                console.print(f"step {progress.step}/{steps}: dev loss {loss:.3f}")
            [stopping] = team.total(interrupted.is_set())  # all stop at the same step
            if stopping or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                trainer.save(checkpoint)
                saved_at = time.monotonic()
            if stopping:
                team.wait()
                console.print(f"Saved step {progress.step}. The same command resumes from there.")
                raise KeyboardInterrupt
        trainer.save(checkpoint)


@contextmanager
def _curves(folder: Path | None, step: int) -> Iterator[Callable[[str, float, int], None]]:
    if folder is None:
        yield lambda *_: None
        return
    with SummaryWriter(str(folder), purge_step=step + 1) as writer:
        yield writer.add_scalar


def _bar(console: Console) -> bars.Progress:
    columns = (*bars.Progress.get_default_columns(), bars.MofNCompleteColumn())
    return bars.Progress(*columns, console=console, transient=True, refresh_per_second=2)


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM wait for the step to end, so that half an update is never saved."""
    event = threading.Event()
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {number: signal.signal(number, lambda *_: event.set()) for number in numbers}
    try:
        yield event
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
