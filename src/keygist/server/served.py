"""The models that were named at start."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from keygist.config import UNBUNDLED
from keygist.errors import KeygistError
from keygist.runtime.folder import BUNDLED
from keygist.runtime.loading import load
from keygist.runtime.model import Model


class Served:
    def __init__(self, given: Sequence[str]) -> None:
        self._given = {name: load(name) for name in given}
        short = {name: Path(name).name or name for name in self._given}
        uses = Counter(short.values())
        self.models = {
            short[name] if uses[short[name]] == 1 else name: model
            for name, model in self._given.items()
        }
        bundled = {folder.name for folder in BUNDLED.iterdir()}
        self._defaults: dict[str, Model | None] = {}
        for job in {model.jobs[0] for model in self._given.values()}:
            own = [name for name, model in self._given.items() if model.jobs[0] == job]
            by_language = len(bundled.intersection(own[:2])) == 2
            self._defaults[job] = None if by_language else self._given[own[0]]

    def pick(self, job: str, name: str | None) -> Model | None:
        """None stands for the bundled model of each text's language."""
        if name is None:
            if job in UNBUNDLED.values() and job not in self._defaults:
                raise KeygistError(f"`{job}` needs a model: start keygist serve with --model")
            return self._defaults.get(job)
        if model := self.models.get(name) or self._given.get(name):
            return model
        known = ", ".join(self.models) or "none"
        raise KeygistError(f"`model` must be one that was named at start: {known}")
