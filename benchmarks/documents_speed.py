"""Speed of `translate`, beside CTranslate2, and of `link`. Needs a quiet machine.

Usage: python benchmarks/documents_speed.py DATA RUNS, once documents.py has trained RUNS.

The peer is a Transformer of the same size with random weights, on one thread. It is given the
tokens ready cut, and writes as many as keygist does on average. keygist starts from raw rows.
"""

import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import ctranslate2
import numpy as np
from common import KEYGIST, best_rate, jsonl, markdown, read_set
from speed import process

import keygist

SHORT, MANY = 5, 2000  # sentences of a short document, and documents of a large job


def write_peer(model: keygist.Model, folder: Path) -> None:
    (config, vocabulary, _), random = model.blueprint, np.random.default_rng(0)
    network, width = config.network, config.network.embedding

    def weights(*shape: int) -> np.ndarray:
        return random.normal(0, width**-0.5, shape).astype(np.float32)

    def fill(part: object, *shapes: tuple[int, int]) -> None:
        part.layer_norm.gamma, part.layer_norm.beta = 1 + weights(width), weights(width)
        linears = (
            [part.linear_0, part.linear_1]
            if hasattr(part, "linear_0")
            else getattr(part, "linear", [])
        )
        for linear, shape in zip(linears, shapes, strict=True):
            linear.weight, linear.bias = weights(*shape), weights(shape[0])

    layers = network.encoder_layers, network.decoder_layers
    spec = ctranslate2.specs.TransformerSpec.from_config(layers, network.heads)
    for stack in (spec.encoder, spec.decoder):
        fill(stack)
        for layer in stack.layer:
            fill(layer.self_attention, (3 * width, width), (width, width))
            fill(layer.ffn, (network.hidden, width), (width, network.hidden))
    for layer in spec.decoder.layer:
        fill(layer.attention, (width, width), (2 * width, width), (width, width))
    spec.encoder.embeddings[0].weight = weights(len(vocabulary), width)
    spec.decoder.embeddings.weight = weights(vocabulary.writable, width)
    spec.decoder.projection.weight = weights(vocabulary.writable, width)
    spec.register_source_vocabulary(vocabulary.keys)
    spec.register_target_vocabulary(vocabulary.keys[: vocabulary.writable])
    spec.validate()
    spec.optimize()
    spec.save(str(folder))


def beside_peer(rows: list[dict], runs: Path, scratch: Path) -> list[list[str]]:
    model = keygist.load(runs / "context")
    keys, beam = model.blueprint.tokenizer.keys, model.blueprint.config.search.beam
    sources = [keys(sentence) for row in rows for sentence in row["sentences"]]
    outputs = [s for result in keygist.translate(rows, model=model) for s in result.output]
    steps = round(np.mean([len(keys(sentence)) for sentence in outputs])) + 1
    write_peer(model, scratch)
    works = {
        f"keygist, `{run}`": partial(keygist.translate, rows, model=runs / run, threads=1)
        for run in ("context", "sentence")
    }
    for kind in ("float32", "int8"):
        peer = ctranslate2.Translator(str(scratch), compute_type=kind, intra_threads=1)
        lengths = {"min_decoding_length": steps, "max_decoding_length": steps}
        works[f"CTranslate2, {kind}"] = partial(
            peer.translate_batch, sources, beam_size=beam, max_batch_size=40, **lengths
        )
    return [[name, f"{best_rate(len(sources), work):.0f}"] for name, work in works.items()]


def by_size(job: str, folder: Path, jobs: dict[str, list[dict]], scratch: Path) -> list[list[str]]:
    table, unit = [], "sentences" if job == "translate" else "mentions"
    for label, rows in jobs.items():
        items, large = sum(len(row[unit]) for row in rows), len(rows) > 1
        work = partial(getattr(keygist, job), rows, model=folder, threads=1)
        (scratch / "rows.jsonl").write_text(jsonl(rows), "utf-8")
        command = [*KEYGIST, job, str(scratch / "rows.jsonl"), "--model", str(folder)]
        python = f"{best_rate(items, work, 1 if large else 3):.0f}"
        shell = "{:.2f} s, {:.0f} MB".format(*process(command, 1 if large else 3))
        table.append([f"`{job}`, {label}", f"{items:,} {unit}", python, shell])
    return table


def one_text(rows: list[dict]) -> dict:
    text, mentions = "", []
    for row in rows:
        at = len(text)
        mentions += [m | {"start": m["start"] + at, "end": m["end"] + at} for m in row["mentions"]]
        text += row["text"] + "\n"
    return {"text": text, "mentions": mentions}


def main(data: Path, runs: Path) -> None:
    episodes, news = (read_set(data, name, "test") for name in ("docs-zh-en", "linking-en"))
    lines = [
        line
        for name in ("test", "dev")
        for row in read_set(data, "docs-zh-en", name)
        for line in row["sentences"]
    ]
    stream = cycle(lines)
    shorts = [{"sentences": list(islice(stream, SHORT))} for _ in range(MANY)]
    usual = sorted(news, key=lambda row: len(row["mentions"]))[len(news) // 2]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print(markdown(["What", "Sentences per CPU-second"], beside_peer(episodes, runs, scratch)))
        translating = {"a short document": shorts[:1], f"{MANY:,} of them": shorts}
        translating |= {"an episode": episodes[:1], "ten times as long": [{"sentences": lines}]}
        linking = {"an article": [usual], f"{MANY:,} articles": list(islice(cycle(news), MANY))}
        linking |= {
            f"{n} as one text": [one_text(list(islice(cycle(news), n)))] for n in (10, 100, 1000)
        }
        table = by_size("translate", runs / "context", translating, scratch)
        table += by_size("link", runs / "dca", linking, scratch)
    print(markdown(["What", "Size", "Python, per CPU-second", "Command"], table))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
