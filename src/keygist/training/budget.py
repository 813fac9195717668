"""Turning `--minutes` into an amount of data and a number of steps. Done once, and then saved."""

import statistics
import time
from itertools import islice
from pathlib import Path

from keygist.config import ModelConfig
from keygist.training.batches import BatchSource
from keygist.training.preparing import preparation_for
from keygist.training.preparing.common import Files
from keygist.training.stages import STAGE_SHARE
from keygist.training.trainer import Trainer

# Of the time, for the train and the dev file. Tokenising is several times faster than training,
# so a fifth of the time reads more rows than the rest can learn from.
_READING_SHARES = (0.2, 0.02)
_SAMPLE = 200  # pairs that are timed, and the fewest that a file is thinned to
_SAMPLE_CHARS = 200_000
_EXPORT_SECONDS = 4.0
_OVERHEAD = 1.15  # evaluations and checkpoints, on top of the steps themselves


def thin_to_fit(deadline: float, files: Files, config: ModelConfig, scratch: Path) -> None:
    """Sets each file's `share`, so that reading a large corpus leaves time to train on it."""
    sample, chars = [], 0
    for example in islice(files[0], _SAMPLE):
        sample.append(example)
        if (chars := chars + len(example.document.text)) > _SAMPLE_CHARS:
            break
    for pairs in (sample[:1], sample):  # the first round loads the dictionaries
        before = time.monotonic()
        preparation_for(config).rehearse(scratch / "train", pairs, config)
    rate = len(sample) / max(time.monotonic() - before, 1e-6)
    counts = [sum(1 for _ in file) for file in files]
    left = deadline - time.monotonic()
    for file, count, share in zip(files, counts, _READING_SHARES, strict=True):
        file.share = min(1.0, max(len(sample), share * left * rate) / count)


def steps_until(
    deadline: float, probe: Trainer, train: BatchSource, dev: BatchSource, stages: int
) -> int:
    """Times a few steps of a trainer that is then thrown away."""
    limit = probe.settings.max_epochs * train.per_epoch
    stop = time.monotonic() + min(8.0, (deadline - time.monotonic()) / 20)
    seconds: list[float] = []
    while len(seconds) < 4 or (time.monotonic() < stop and len(seconds) < 40):
        before = time.monotonic()
        done = len(seconds) * 0.618 % 1  # a run's later steps may cost more
        probe.update(train.for_step(len(seconds), done, probe.team.share), limit + 40)
        seconds.append(time.monotonic() - before)
    left = (deadline - time.monotonic() - _EXPORT_SECONDS) / (1 + STAGE_SHARE * stages)
    steps = left / (statistics.mean(seconds[1:]) * _OVERHEAD) - dev.per_epoch / 3
    return max(1, min(limit, int(steps)))
