"""Training and decoding speed beside OpenNMT-py, on the reference workload.

Usage: python benchmarks/reference.py DATA [additive|dot]...

One-layer BiLSTM and LSTM of width 256, copy attention, 8,000 words, 100 tokens in, exactly 20
steps out; batch 64 and two threads for training, beam 5 and one thread for decoding. Each side
runs in a process of its own, so that keygist's allocator setting does not reach the peer.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from common import jsonl, read_set

SOURCE_TOKENS, TARGET_TOKENS = 100, 19  # the end token is the 20th step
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


def measure(script: str, job: str, attention: str, folder: Path) -> dict[str, float]:
    python = os.environ["OPENNMT_PYTHON"] if script == SIDES["OpenNMT-py"] else sys.executable
    command = [python, str(Path(__file__).with_name(script)), job, attention, str(folder)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def main(data: Path, attentions: list[str]) -> None:
    print("| Attention | Job | OpenNMT-py | keygist | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        write_workload(data, Path(scratch))
        for attention in attentions:
            for job in ("train", "decode"):
                if job == "decode":
                    measure(SIDES["keygist"], "train-others", attention, Path(scratch))
                peer, ours = (measure(s, job, attention, Path(scratch)) for s in SIDES.values())
                for name, rate in ours.items():
                    [theirs] = (peer[each] for each in peer if name.endswith(each))
                    cells = f"{theirs:.1f} | {rate:.1f} | {rate / theirs:.1f}x"
                    print(f"| {attention} | {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["additive", "dot"])
