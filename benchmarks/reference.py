"""Training and decoding speed beside OpenNMT-py, on the reference workload.

Usage: python benchmarks/reference.py DATA [additive|dot]... [--bundled]

One-layer BiLSTM and LSTM of width 256, copy attention, 8,000 words, 100 tokens in, exactly 20
steps out; batch 64 and two threads for training, beam 5 and one thread for decoding. Each side
runs in a process of its own, so that keygist's allocator setting does not reach the peer.
`--bundled` puts the bundled headline models, on real news, beside the peer's decoding instead.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import jsonl, read_set

SOURCE_TOKENS, TARGET_TOKENS = 100, 19  # the end token is the 20th step
BUNDLED_ROWS = 320
SIDES = {"OpenNMT-py": "reference_opennmt.py", "keygist": "reference_keygist.py"}


def write_workload(data: Path, folder: Path) -> None:
    """Real news text, as plain words so that both sides see the same tokens."""
    for split, count in (("train", 8000), ("dev", 64)):
        rows = []
        for row in read_set(data, "news-en", split):
            words = re.findall("[a-z]+", row["text"].lower())
            if len(words) >= SOURCE_TOKENS and len(rows) < count:
                target = (re.findall("[a-z]+", row["summary"].lower()) + words)[:TARGET_TOKENS]
                rows.append({"text": " ".join(words[:SOURCE_TOKENS]), "summary": " ".join(target)})
        (folder / f"{split}.jsonl").write_text(jsonl(rows))
        for field in ("text", "summary"):
            (folder / f"{split}.{field}").write_text("".join(row[field] + "\n" for row in rows))
    for language in ("zh", "en"):
        news = random.Random(0).sample(read_set(data, f"news-{language}", "test"), BUNDLED_ROWS)
        (folder / f"headline-{language}.jsonl").write_text(jsonl(news), "utf-8")


def measure(script: str, job: str, attention: str, folder: Path) -> dict[str, float]:
    python = os.environ["OPENNMT_PYTHON"] if script == SIDES["OpenNMT-py"] else sys.executable
    command = [python, str(Path(__file__).with_name(script)), job, attention, str(folder)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def compare(attention: str, peer: dict[str, float], ours: dict[str, float]) -> None:
    for name, rate in ours.items():
        [theirs] = (peer[each] for each in peer if name.endswith(each))
        cells = f"{theirs:.1f} | {rate:.1f} | {rate / theirs:.1f}x"
        print(f"| {attention} | {name} | {cells} |", flush=True)


def main(data: Path, attentions: list[str], bundled: bool) -> None:
    print("| Attention | Job | OpenNMT-py | keygist | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        write_workload(data, Path(scratch))
        for attention in attentions:
            peer, ours = (
                partial(measure, side, attention=attention, folder=Path(scratch))
                for side in SIDES.values()
            )
            training = peer("train")
            if not bundled:
                compare(attention, training, ours("train"))
                ours("train-others")
            compare(attention, peer("decode"), ours("bundled" if bundled else "decode"))


if __name__ == "__main__":
    named = [each for each in sys.argv[2:] if each != "--bundled"]
    main(Path(sys.argv[1]), named or ["additive", "dot"], "--bundled" in sys.argv)
