"""The peers of bench.py. Each is set up for a job, and gives its CPU-seconds on a list of rows."""

import json
import os
import random
import re
from collections.abc import Callable
from pathlib import Path

import ctranslate2
import jieba.analyse
import numpy as np
import yake
from common import seconds
from reference import SIDES, measure
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words

import keygist
from keygist.io.fields import source_article, source_document
from keygist.io.records import source_record

# Rows, and whether they come together or one at a time. None where the peer cannot be timed.
Peer = Callable[[list[dict], bool], float | None]

_SOURCES = {"headline": source_document, "describe": source_record, "comment": source_article}
_OPENNMT_ROWS = 32
_LONGEST = 100_000  # characters: on more, the peers take minutes or cannot read it


class PlainTokenizer:
    """sumy's own needs a download, and is slower than this."""

    to_sentences = staticmethod(re.compile(r"(?<=[.!?])\s+").split)
    to_words = staticmethod(re.compile(r"[^\W\d_]+").findall)


def on_texts(work: Callable[[str], object]) -> Peer:
    work("The ferry is late. 大桥通车了。")

    def timed(rows: list[dict], _: bool) -> float | None:
        texts = [row["text"] for row in rows]
        return seconds(lambda: [*map(work, texts)]) if len(texts[0]) < _LONGEST else None

    return timed


def sumy_textrank() -> Peer:
    summariser = TextRankSummarizer(Stemmer("english"))
    summariser.stop_words = get_stop_words("english")
    return on_texts(
        lambda text: summariser(PlaintextParser.from_string(text, PlainTokenizer()).document, 3)
    )


def yake_keywords() -> Peer:
    return on_texts(yake.KeywordExtractor(lan="en", n=3, top=10).extract_keywords)


def jieba_textrank() -> Peer:
    return on_texts(jieba.analyse.textrank)


def _steps(model: keygist.Model, outputs: list[str]) -> int:
    """A peer's weights are not trained, so it is told to write as much as keygist does."""
    return round(np.mean([len(model.blueprint.tokenizer.keys(each)) for each in outputs])) + 1


def opennmt(job: str, model: keygist.Model, rows: list[dict], folder: Path) -> Peer:
    """Its copy model at the same widths, vocabulary and beam, on tokens ready cut."""
    if "OPENNMT_PYTHON" not in os.environ:
        return lambda *_: None
    config, vocabulary, tokenizer = model.blueprint
    cut = (tokenizer.keys(_SOURCES[job](row).text)[: config.text.window] for row in rows)
    lines = [" ".join(key.strip() or "_" for key in keys) for keys in cut]  # a pause is a key
    known = [key.strip() or "_" for key in vocabulary.keys[4 : vocabulary.writable]]
    lines += [" ".join(known[at : at + 20]) for at in range(0, len(known), 20)]
    files = {"train.text": lines, "train.summary": [" ".join(x.split()[:20]) for x in lines]}
    files["dev.text"] = random.Random(0).sample(lines[: len(rows)], _OPENNMT_ROWS)
    for name, own in files.items():
        (folder / name).write_text("\n".join(own) + "\n", "utf-8")
    steps = _steps(model, list(map(str, getattr(keygist, job)(rows[:64], model=model))))
    sizes = {"embedding": config.network.embedding, "hidden": config.network.hidden}
    sizes |= {"vocabulary": vocabulary.writable, "beam": config.search.beam, "steps": steps}
    (folder / "sizes.json").write_text(json.dumps(sizes))
    measure(SIDES["OpenNMT-py"], "train", "bilinear", folder)
    batched, alone = measure(SIDES["OpenNMT-py"], "decode", "bilinear", folder).values()

    def timed(rows: list[dict], together: bool) -> float | None:
        return len(rows) / (batched if together else alone) if len(rows) > 1 else None

    return timed


def ctranslate2_int8(model: keygist.Model, rows: list[dict], folder: Path) -> Peer:
    """A Transformer of the same size with random weights, on tokens ready cut."""
    _write_transformer(model, folder)
    peer = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=1)
    config, _, tokenizer = model.blueprint
    steps = _steps(model, [s for each in keygist.translate(rows, model=model) for s in each.output])
    options = {"min_decoding_length": steps, "max_decoding_length": steps, "max_batch_size": 40}

    def timed(rows: list[dict], together: bool) -> float:
        calls = [list(map(tokenizer.keys, row["sentences"])) for row in rows]
        calls = [[source for call in calls for source in call]] if together else calls
        beam = config.search.beam
        return seconds(lambda: [peer.translate_batch(c, beam_size=beam, **options) for c in calls])

    return timed


def _write_transformer(model: keygist.Model, folder: Path) -> None:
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
