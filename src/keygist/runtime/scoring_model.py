"""A loaded model that scores a document's sentences, phrases or candidate entities."""

from pathlib import Path

from keygist.features.batch import Arrays
from keygist.runtime.folder import ENCODER, Blueprint, read_weights
from keygist.runtime.model import Model
from keygist.runtime.onnx_engine import Graph


class ScoringModel(Model):
    def __init__(self, blueprint: Blueprint, folder: Path) -> None:
        super().__init__(blueprint)
        weights = read_weights(folder)
        self.vocabulary, self.topics = blueprint.vocabulary, weights.get("topics")
        self.settings = blueprint.config.search
        self._graph = Graph(folder / ENCODER, weights)
        self.inputs = self._graph.inputs

    def score(self, tables: Arrays) -> Arrays:
        return self._graph(tables)
