"""Kills `keygist train` at random moments, and compares its model with an undisturbed run's.

Usage: python benchmarks/killed_training.py DATA

A checkpoint is written after every step, so that many kills land in the middle of a write.
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import jsonl, read_set

KILLS, STEPS = 20, 500
LAUNCH = "import keygist.training.loop as loop; loop.CHECKPOINT_SECONDS = 0; print(flush=True)"


def start(file: Path, out: Path) -> subprocess.Popen:
    """Returns once PyTorch has been imported."""
    command = [sys.executable, "-c", f"{LAUNCH}; import keygist.__main__", "train", "guided"]
    command += [f"--train={file}", f"--dev={file}", f"--out={out}", f"--steps={STEPS}"]
    command += ["--threads=1", "--set=embedding=32", "--set=hidden=32", "--set=batch_size=8"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    process.stdout.readline()
    return process


def main(data: Path) -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        file, whole, killed = (Path(scratch, name) for name in ("rows.jsonl", "whole", "killed"))
        file.write_text(jsonl(read_set(data, "news-en", "dev")[:200]), "utf-8")
        process, began = start(file, whole), time.monotonic()
        assert process.wait() == 0
        seconds, kills = time.monotonic() - began, 0
        while not killed.exists():
            process = start(file, killed)
            try:
                process.wait(rng.uniform(0, 2.5 * seconds / KILLS) if kills < KILLS else None)
                assert process.returncode == 0
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
                kills += 1
        files = [path.name for path in whole.iterdir() if path.is_file()]
        same = sum((whole / name).read_bytes() == (killed / name).read_bytes() for name in files)
    print(f"After {kills} kills, {same} of the model's {len(files)} files are the same.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
