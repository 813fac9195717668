"""OpenNMT-py 3.5.1's side of reference.py; docs/benchmarks.md says how to install it.

As released it cannot decode a copy-attention model, so three faults are worked round here: its
checkpoint needs `argparse.Namespace` as a safe global, its loader looks the generator's weights
up under the wrong key, and its inference iterator is built without `copy=True`.
"""

import argparse
import json
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

import onmt.inference_engine
import torch
from common import best_rate
from onmt.bin import train as train_command
from onmt.bin import translate as translate_command
from onmt.models.model import BaseModel
from onmt.trainer import Trainer

WARM_UP, STEPS = 2, 12
SCORES = {"additive": "mlp", "dot": "dot", "bilinear": "general"}
REFERENCE = {"embedding": 256, "hidden": 256, "vocabulary": 8000, "beam": 5, "steps": 20}


def sizes_in(folder: Path) -> dict[str, int]:
    path = folder / "sizes.json"
    return json.loads(path.read_text()) if path.exists() else REFERENCE


def train(attention: str, folder: Path) -> dict[str, float]:
    torch.set_num_threads(2)
    words = Counter((folder / "train.text").read_text().split())
    words.update((folder / "train.summary").read_text().split())
    sizes = sizes_in(folder)
    commonest = words.most_common(sizes["vocabulary"] - 4)
    (folder / "vocab").write_text("".join(f"{word}\t{n}\n" for word, n in commonest))
    corpus = {"path_src": str(folder / "train.text"), "path_tgt": str(folder / "train.summary")}
    sys.argv[1:] = [
        *("-data", json.dumps({"corpus_1": corpus}), "-src_vocab", str(folder / "vocab")),
        *("-save_model", str(folder / attention), "-train_steps", str(WARM_UP + STEPS)),
        *("-global_attention", SCORES[attention]),
        *("-hidden_size", str(sizes["hidden"]), "-word_vec_size", str(sizes["embedding"])),
        *"-encoder_type brnn -layers 1 -dropout 0".split(),
        *"-copy_attn -reuse_copy_attn -share_vocab -share_embeddings -optim adam".split(),
        *"-learning_rate 0.001 -batch_size 64 -num_workers 0 -bucket_size 2048 -seed 1".split(),
    ]
    ends = []
    update = Trainer._gradient_accumulation

    def timed(*arguments):
        update(*arguments)
        ends.append(time.perf_counter())

    Trainer._gradient_accumulation = timed
    train_command.main()
    return {"training, examples/s": 64 * STEPS / (ends[-1] - ends[WARM_UP - 1])}


def load_weights(model, checkpoint, **_):
    generator = {f"generator.{name}": value for name, value in checkpoint["generator"].items()}
    torch.nn.Module.load_state_dict(model, checkpoint["model"] | generator, strict=False)


def decode(attention: str, folder: Path) -> dict[str, float]:
    torch.set_num_threads(1)
    torch.serialization.add_safe_globals([argparse.Namespace])
    BaseModel.load_state_dict = load_weights
    engines = onmt.inference_engine
    engines.build_dynamic_dataset_iter = partial(engines.build_dynamic_dataset_iter, copy=True)
    figures, sizes = {}, sizes_in(folder)
    steps, count = sizes["steps"], len((folder / "dev.text").read_text().splitlines())

    def run(engine: engines.InferenceEnginePY) -> None:
        _, outputs = engine.infer_file()
        assert all(len(best.split()) in (steps - 1, steps) for best, *_ in outputs)

    for batch in (32, 1):
        options = translate_command._get_parser().parse_args(
            [
                *("-model", str(folder / f"{attention}_step_{WARM_UP + STEPS}.pt")),
                *("-src", str(folder / "dev.text"), "-output", str(folder / "out")),
                *f"-beam_size {sizes['beam']} -min_length {steps - 1} -max_length {steps}".split(),
                *("-batch_size", str(batch)),
                *"-batch_type sents -max_length_ratio 0".split(),
            ]
        )
        options._all_transform = set()
        work = partial(run, engines.InferenceEnginePY(options))
        figures[f"decoding, batch {batch}, documents per CPU-second"] = best_rate(count, work)
    return figures


if __name__ == "__main__":
    job, attention, folder = sys.argv[1:]
    print(json.dumps({"train": train, "decode": decode}[job](attention, Path(folder))))
