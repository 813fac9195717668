"""A loaded pretrained model: a document in, a result out."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from keygist.pretrained.composing import Composer
from keygist.pretrained.engine import Engine
from keygist.pretrained.manifest import MANIFEST, Manifest
from keygist.pretrained.pieces import Pieces
from keygist.pretrained.reading import read
from keygist.result import Result
from keygist.runtime.folder import BUNDLED, Blueprint, read_json
from keygist.runtime.model import Model
from keygist.runtime.writing_model import result_of
from keygist.search.briefing import make_brief
from keygist.search.guidance import Request
from keygist.search.limits import Limit
from keygist.search.rescue import source_wording
from keygist.text.script import Language, detect_language

_MOST_THREADS = 8  # by default


class PretrainedModel(Model):
    """Unlike keygist's own models, it has no `blueprint`."""

    def __init__(self, folder: Path) -> None:
        self.manifest = read_json(folder / MANIFEST, Manifest)
        self.architecture, self.jobs = self.manifest.family, ("summarize", "headline")
        self._pieces, self._engine = Pieces(folder, self.manifest), Engine(folder)

    def write(
        self,
        request: Request,
        beam: int | None = None,
        count: int = 1,
        raw: bool = False,
        threads: int | None = None,
        one_line: bool = False,
    ) -> Result:
        document, guidance = request.document, request.guidance
        if not any(map(str.isalnum, document.text)):
            return Result(request.id, "", unmet=guidance.unmet(""))
        if one_line and not guidance.limit:
            guidance = replace(guidance, limit=Limit("sentences", 1))
        # The bundled generator knows which words are no names, and how to fall back on the source.
        plain = _bundled(detect_language(document.text))
        if guidance.require and guidance.limit:
            fitting = make_brief(document, guidance, *plain, raw=True).required.groups
            guidance = replace(guidance, require=guidance.require[: len(fitting)])
        reading = read(document, guidance, self._pieces, self.manifest.window, raw)
        if reading.passage.has_words:
            graphs = self._engine.graphs(threads or min(_MOST_THREADS, os.cpu_count() or 1))
            composer = Composer(
                reading, guidance, self.manifest, self._pieces, plain.vocabulary, graphs, raw
            )
            if outcomes := composer.compose(beam, count):
                read_as = request._replace(condensed=reading.condensed)
                return result_of(read_as, composer.brief, outcomes)
        brief = make_brief(document, guidance, *plain)
        return result_of(request, brief, [source_wording(brief)])


@cache
def _bundled(language: Language) -> Blueprint:
    return Blueprint.read(BUNDLED / f"headline-{language}")
