"""The command's files through Ray Data.

The nodes read them with the command's own reader, and the results come back in input order. So ids,
messages and output are those of a run without Ray, which Ray's own readers would not give: they
number no rows, stop at a bad line, and take a date-like string for a date.
"""

import os
import pickle
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

from keygist.errors import KeygistError
from keygist.io.files import STDIN
from keygist.io.reader import Reader
from keygist.jobs.options import Options
from keygist.result import Result
from keygist.scale.blocks import blocks
from keygist.scale.ray_cluster import connected
from keygist.scale.ray_stage import mapped
from keygist.scale.runner import Runner

_READERS = 64  # tasks, at most; each reads a run of the files
_BLOCK_BYTES = 1 << 17  # Ray hands an actor this much at a time, and repeats it if the actor dies


def on_ray(
    job: str,
    files: Sequence[str],
    reader: Reader,
    options: Options,
    address: str,
    workers: int | None,
) -> Generator[tuple[Result, Mapping[str, Any]]]:
    """Each result with its row's own columns."""
    if STDIN in files:
        raise KeygistError("--ray reads files that every node can see, not standard input")
    with connected(address, workers):
        import ray.data

        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.target_max_block_size = _BLOCK_BYTES
        share = -(-len(files) // _READERS)
        runs = [{"files": files[first : first + share]} for first in range(0, len(files), share)]
        # Reading claims no core: it is light, and the workers may have taken them all.
        listed: Any = ray.data.from_items(runs)
        dataset = listed.map_batches(
            _read,
            fn_args=(reader, os.getcwd()),
            batch_format="pyarrow",
            batch_size=1,
            num_cpus=0,
        )
        try:
            for done in mapped(dataset, _Work, job, options, workers, 1).iter_rows():
                yield from pickle.loads(done["block"])
        except ray.exceptions.RayError as error:
            raise KeygistError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error


def _read(runs: Any, reader: Reader, folder: str) -> Iterator[Any]:
    os.chdir(folder)  # files keep the names that they were given, which ids and messages show
    for files in runs["files"].to_pylist():
        yield from map(_packed, blocks(reader.each(files), 1))


class _Work:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def __call__(self, table: Any) -> Iterator[Any]:
        for rows in map(pickle.loads, table["block"].to_pylist()):
            results = self._runner.results(rows)
            yield _packed([*zip(results, (row.columns for row in rows), strict=True)])


def _packed(block: list[Any]) -> Any:
    import pyarrow as pa

    return pa.table({"block": [pickle.dumps(block)]})
