"""A model whose outputs and their probabilities are stated in advance."""

import msgspec
import numpy as np

from keygist.config import ModelConfig, SearchSettings, TextSettings
from keygist.features.tokenizer import Tokenizer
from keygist.features.vocabulary import END, SPECIALS, START, Vocabulary
from keygist.runtime.folder import Blueprint
from keygist.runtime.writing_model import WritingModel
from keygist.search.protocol import Step


def scripted(outputs, unit="character", names=(), window=64, value=None, longest=12, **search):
    """`outputs` maps space-separated tokens to a probability, or is a function of the prefix.

    `value`, if given, is a value network: a function of the prefix.
    """
    script = outputs if callable(outputs) else _prefix_script(outputs)
    written = script(()) if callable(outputs) else " ".join(outputs).split()
    keys = list(dict.fromkeys([*SPECIALS, *written]))
    vocabulary = Vocabulary(keys, len(keys), {name.lower(): name for name in names})
    config = ModelConfig(
        architecture="scripted",
        text=TextSettings(unit=unit, window=window, max_output=longest),
        search=msgspec.structs.replace(SearchSettings(length_penalty=0), **search),
    )
    return WritingModel(
        Blueprint(config, vocabulary, Tokenizer("character")), ScriptedEngine(script, keys, value)
    )


def _prefix_script(outputs):
    def script(prefix):
        weights = {}
        for text, probability in outputs.items():
            tokens = (*text.split(), "</s>")
            if tokens[: len(prefix)] == prefix and len(tokens) > len(prefix):
                weights[tokens[len(prefix)]] = weights.get(tokens[len(prefix)], 0) + probability
        return {token: weight / sum(weights.values()) for token, weight in weights.items()}

    return script


class ScriptedEngine:
    inputs = ["source"]

    def __init__(self, script, keys, value):
        self.script, self.keys, self.value, self.started = script, keys, value, []

    def start(self, sources):
        self.started.append(sources)
        return ScriptedDecoding(self, *sources["source"].shape)


class ScriptedDecoding:
    def __init__(self, engine, documents, length):
        self.engine, self.length, self.appraises = engine, length, engine.value is not None
        self.prefixes = [[()] for _ in range(documents)]

    def step(self, tokens, budget, ask, top, bias=None):
        keys = self.engine.keys
        table = np.full((*tokens.shape[:2], len(keys) + 1), -np.inf, np.float32)
        for b, k in np.ndindex(tokens.shape[:2]):
            token = tokens[b, k, 0]
            if token != START:
                self.prefixes[b][k] += (keys[token] if END < token < len(keys) else "<unk>",)
            for key, probability in self.engine.script(self.prefixes[b][k]).items():
                table[b, k, keys.index(key)] = np.log(probability)
        if bias is not None:
            np.add.at(
                table, (*np.indices(bias.ids.shape)[:2], bias.ids.clip(max=len(keys))), bias.amounts
            )
        ids = np.argsort(-table, -1, kind="stable")[..., :top]
        asked = np.take_along_axis(table, ask.clip(max=len(keys)), -1).clip(min=-69)
        alignment = np.ones((*tokens.shape[:2], self.length), np.float32)
        return Step(ids, np.take_along_axis(table, ids, -1), asked, alignment)

    def appraise(self, parents, tokens):
        values = np.zeros(tokens.shape, np.float32)
        for b, k in np.ndindex(tokens.shape):
            prefix = (*self.prefixes[b][parents[b, k]], self.engine.keys[tokens[b, k]])
            values[b, k] = np.log(self.engine.value(prefix))
        return values

    def reorder(self, documents, parents):
        self.prefixes = [
            [self.prefixes[b][k] for k in row] for b, row in zip(documents, parents, strict=True)
        ]
