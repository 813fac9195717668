"""A loaded `hm-gdc` model: each run of sentences is encoded once, and each sentence searched."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from keygist.features.batch import pad
from keygist.runtime.folder import CONTEXT, Blueprint, read_weights
from keygist.runtime.onnx_engine import Graph, OnnxEngine
from keygist.runtime.writing_model import WritingModel
from keygist.search.brief import Brief
from keygist.search.guidance import Request


class TranslatingModel(WritingModel):
    def __init__(self, blueprint: Blueprint, folder: Path) -> None:
        super().__init__(blueprint, OnnxEngine(folder, blueprint))
        self._context = Graph(folder / CONTEXT, read_weights(folder))

    def read_run(self, sentences: Sequence[Request], raw: bool) -> list[Brief]:
        """Briefs that hold their sentences' states. A run is never batched with another."""
        briefs = [self.brief(request, raw) for request in sentences]
        sources = [brief.writer.source_ids for brief in briefs]
        found = self._context({"source": pad(sources)[None]})
        for row, (brief, source) in enumerate(zip(briefs, sources, strict=True)):
            brief.writer.passage.structure.update(
                {name: states[row, : len(source)] for name, states in found.items()}
            )
        if "joined" in self.engine.inputs:
            structures = [brief.writer.passage.structure for brief in briefs]
            joined = np.concatenate([structure["contextual"] for structure in structures])
            for structure in structures:
                structure["joined"] = joined
        return briefs
