"""Running a job: files in, results out."""

import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keygist.cli.arguments import input_options, job_options
from keygist.cli.progress import progress_bar
from keygist.errors import KeygistError
from keygist.io.files import STDIN
from keygist.io.paths import list_files
from keygist.io.reader import Reader
from keygist.io.replacing import remove_unfinished, replaceable
from keygist.io.results import open_results
from keygist.io.rows import Row
from keygist.jobs.batching import own_writer
from keygist.jobs.options import Options, make_options
from keygist.result import Result
from keygist.scale.runner import job_results

if TYPE_CHECKING:
    from keygist.scale.journal import Journal

Work = Callable[[Iterable[Row]], Iterable[Result]]


def run_job(arguments: Namespace) -> int:
    options = make_options(arguments.job, job_options(arguments))
    if options.together and (arguments.ray or (arguments.workers or 1) > 1):
        raise KeygistError("--together makes one summary, which workers cannot share")
    files = [file for path in arguments.files or [STDIN] for file in list_files(path)]
    reader, failed = _reader(arguments, options), False
    with ExitStack() as stack:
        journal = _journal(arguments, files, options, stack)
        write = stack.enter_context(open_results(arguments.output, files, arguments.json))
        bar = stack.enter_context(progress_bar(files, printing=arguments.output in (None, STDIN)))
        if arguments.ray:
            from keygist.scale.ray_files import on_ray

            pairs = on_ray(arguments.job, files, reader, options, arguments.ray, arguments.workers)
        else:
            work = _work(arguments, options)
            rows = replace(reader, opened=bar.opened).each(files)
            pairs = _paired(rows, partial(journal.results, work=work) if journal else work, options)
        for result, columns in stack.enter_context(closing(pairs)):
            write(result, columns)
            bar.advance()
            if result.error:
                failed = True
                _tell(result.error)
            elif result.unmet and not arguments.json:
                _tell(f"{result.id}: left out {', '.join(result.unmet)}")
    if journal and journal.reused:
        _tell(f"resumed: {journal.reused:,} results came from the run that was stopped")
    return int(failed)


def _reader(arguments: Namespace, options: Options) -> Reader:
    reader = Reader(**input_options(arguments))
    if arguments.job == "describe":
        # Its references' column has to be named, or it would be taken for a field.
        return reader.for_records(own_writer("describe", options).blueprint.vocabulary.fields)
    reader = replace(reader, summary_field=None)
    return reader.for_sentences() if arguments.job == "translate" else reader


def _journal(
    arguments: Namespace, files: list[str], options: Options, stack: ExitStack
) -> Journal | None:
    """Holding it also keeps other runs from the output, so what killed ones left can go."""
    if arguments.output in (None, STDIN):
        return None
    if (target := replaceable(Path(arguments.output), files)) is None:
        return None
    from keygist.scale.journal import open_journal

    journal = stack.enter_context(open_journal(target, arguments.job, options))
    remove_unfinished(target)
    return None if options.together else journal


def _work(arguments: Namespace, options: Options) -> Work:
    if (arguments.workers or 1) == 1:
        return partial(job_results, arguments.job, options=options)
    from keygist.scale.workers import on_workers

    return partial(on_workers, arguments.job, options=options, workers=arguments.workers)


def _paired(
    rows: Iterable[Row], work: Work, options: Options
) -> Generator[tuple[Result, Mapping[str, Any]]]:
    """Each result with its row's own columns."""
    columns: deque[Mapping[str, Any]] = deque()

    def noted() -> Iterator[Row]:
        for row in rows:
            columns.append(row.columns)
            yield row

    for result in work(rows if options.together else noted()):
        yield result, columns.popleft() if columns else {}


def _tell(message: str) -> None:
    print(f"keygist: {message}", file=sys.stderr)
