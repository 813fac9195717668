"""Training with several processes, started by the real `torchrun`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, people, shop_rows, write_rows
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from keygist.runtime.folder import read_weights
from keygist.training.run import train

# 33 rows leave one for an epoch's last batch, so that the second process then has nothing.
RUNS = {
    "guided": (shop_rows(33, 1), {}),
    "pointer": (shop_rows(33, 1), {"average": "example", "accumulate": 3, "coverage": True}),
    "table2text": (people(33, 1), {}),
    "extractive": (shop_rows(33, 1), {}),
}
SCRIPT = """
import json, signal, sys
from keygist.training.run import train
from keygist.training.trainer import Trainer

def interrupted(trainer, *arguments, update=Trainer.update):
    if (trainer.team.rank, trainer.progress.step) == (1, 3):
        signal.raise_signal(signal.SIGINT)
    return update(trainer, *arguments)

Trainer.update = interrupted
for call in json.loads(sys.argv[1]):
    try:
        train(**call)
        sys.exit("it did not stop")
    except KeyboardInterrupt:
        train(**call)
"""


def call(folder, architecture, out):
    rows, extra = RUNS[architecture]
    file = str(write_rows(folder / f"{architecture}.jsonl", rows))
    return {
        "architecture": architecture,
        "train": file,
        "dev": file,
        "steps": 9,
        "threads": 1,
        "cache": str(folder / "cache"),  # so few words leave a scorer's axes to rounding
        "out": str(folder / f"{architecture}-{out}"),
        "settings": TINY | {"learning_rate": 0.002} | extra,
    }


def losses(folder):
    curves = EventAccumulator(str(Path(folder, "tensorboard"))).Reload()
    return [[point.value for point in curves.Scalars(tag)] for tag in ("train/nll", "dev/nll")]


@pytest.fixture(scope="module")
def together(tmp_path_factory):
    """Each run is stopped by a signal to the second process alone, and is then resumed."""
    folder = tmp_path_factory.mktemp("team")
    (folder / "script.py").write_text(SCRIPT)
    calls = json.dumps([call(folder, architecture, "two") for architecture in RUNS])
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    command = [*torchrun, "--local-addr=127.0.0.1", folder / "script.py", calls]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Resuming at step 4 of 9") == len(RUNS)
    return folder


@pytest.mark.parametrize("architecture", RUNS)
def test_two_processes_learn_what_one_does(together, architecture):
    one, two = train(**call(together, architecture, "one")), together / f"{architecture}-two"
    for ours, theirs in zip(losses(two), losses(one), strict=True):
        assert len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=0, atol=1e-4)
    assert read_weights(one).keys() == read_weights(two).keys()
    assert not (together / f"{architecture}-two.training").exists()
