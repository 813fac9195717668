"""Raw examples to a vocabulary and the corpora that batches are drawn from: a module a kind."""

from pathlib import Path
from typing import Protocol

from rich.console import Console

from keygist.config import ModelConfig, job_of
from keygist.training.batches import BatchSource
from keygist.training.pairs import Example
from keygist.training.preparing import generators, linkers, scorers, structured
from keygist.training.preparing.common import SPLITS, Files


class Preparation(Protocol):
    def prepare(
        self,
        folder: Path,
        files: Files,
        config: ModelConfig,
        base_folder: Path | None,
        console: Console,
    ) -> None:
        """Writes each split's corpus, the blueprint, and any weights that come from counting."""

    def rehearse(self, folder: Path, examples: list[Example], config: ModelConfig) -> None:
        """The work that `prepare` does for each example, to be timed."""

    def open_batches(self, folder: Path, config: ModelConfig) -> BatchSource:
        """Of one split."""


_BY_JOB: dict[str, Preparation] = {
    "headline": generators,
    "summarize": scorers,
    "keywords": scorers,
    "describe": structured,
    "comment": structured,
    "translate": structured,
    "link": linkers,
}


def preparation_for(config: ModelConfig) -> Preparation:
    return _BY_JOB[job_of(config.architecture)]


def open_splits(folder: Path, config: ModelConfig) -> tuple[BatchSource, BatchSource]:
    train, dev = (preparation_for(config).open_batches(folder / split, config) for split in SPLITS)
    return train, dev
