"""A job chosen by its name, here or in another process."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module

from keygist.io.rows import Row
from keygist.jobs.options import Options
from keygist.result import Result
from keygist.runtime.loading import load_for


def job_results(job: str, rows: Iterable[Row], options: Options) -> Iterator[Result]:
    results: Iterator[Result] = import_module(f"keygist.jobs.{job}").results(rows, options)
    return results


class Runner:
    """One of several processes' share of a job. It has one thread, unless told otherwise."""

    def __init__(self, job: str, options: Options) -> None:
        self.job, self._options = job, replace(options, threads=options.threads or 1)

    def results(self, rows: list[Row]) -> list[Result]:
        # Held from the first block on: the folder may be trained again while the job runs.
        if (model := self._options.model) is not None:
            self._options = replace(self._options, model=load_for(self.job, model))
        return list(job_results(self.job, rows, self._options))
