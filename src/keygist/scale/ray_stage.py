"""A job as a stage of Ray Data."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from keygist.errors import KeygistError
from keygist.io.formats.tables import table_row
from keygist.io.results import kept_names
from keygist.jobs.options import Options, make_options
from keygist.scale.blocks import BLOCK_ROWS
from keygist.scale.ray_cluster import need_ray
from keygist.scale.runner import Runner


def ray_stage(dataset: Any, job: str, *, workers: int | None = None, **options: Any) -> Any:
    """A `ray.data.Dataset` with the columns of each row's result added to its own.

    `options` are the job's. A `model` is a name, or a folder that every node has. Without
    `workers`, Ray uses as many as the cluster has room for.
    """
    need_ray()
    from keygist.io.arrow import result_schema

    schema = result_schema(job)
    return mapped(dataset, _Stage, job, make_options(job, options), workers, BLOCK_ROWS, schema)


def mapped(
    dataset: Any,
    stage: type,
    job: str,
    options: Options,
    workers: int | None,
    size: int,
    *more: Any,
) -> Any:
    """On actors, each of which makes `stage` from a `Runner` and `more`, and loads a model once."""
    from ray.data import ActorPoolStrategy

    options = _portable(options)
    # A bad model or option is named here, not in an actor's traceback.
    Runner(job, replace(options, device="cpu")).results([])
    return dataset.map_batches(
        stage,
        fn_constructor_args=(Runner(job, options), *more),
        batch_size=size,
        batch_format="pyarrow",
        compute=ActorPoolStrategy(min_size=1, max_size=workers),
        num_cpus=options.threads or 1,
        num_gpus=int(options.device == "cuda"),
    )


def _portable(options: Options) -> Options:
    """Other nodes have other current folders, and need not have the glossary's file."""
    model, glossary = options.model, options.glossary
    if options.together:
        raise KeygistError("`together` makes one summary, which workers cannot share")
    if not isinstance(model, str | os.PathLike | None):
        raise KeygistError("on Ray, `model` is a name or a folder, not a loaded model")
    if not isinstance(glossary, Mapping | None):
        from keygist.io.parallel import read_glossary

        glossary = read_glossary(glossary)
    is_folder = model is not None and os.path.isdir(model)
    return replace(
        options, model=os.path.abspath(model) if model and is_folder else model, glossary=glossary
    )


class _Stage:
    def __init__(self, runner: Runner, schema: Any) -> None:
        self._runner, self._schema = runner, schema

    def __call__(self, table: Any) -> Any:
        import pyarrow as pa

        rows = [table_row(cells, 1, "", frozenset()) for cells in table.to_pylist()]
        fields = [result.to_dict() for result in self._runner.results(rows)]
        results = pa.Table.from_pylist(fields, self._schema)
        names = [*kept_names(table.column_names, self._schema.names), *self._schema.names]
        return pa.table([*table.columns, *results.columns], names)
