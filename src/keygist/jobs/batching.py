"""What the jobs share: one document or many, a chunk at a time, each by its language's model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from keygist.config import UNBUNDLED
from keygist.errors import KeygistError
from keygist.io.fields import located, source_document
from keygist.io.rows import Row, make_row
from keygist.jobs.options import Options
from keygist.result import Result
from keygist.runtime.loading import bundled, load_for
from keygist.runtime.model import Model
from keygist.search.guidance import Guidance, Request
from keygist.text import document
from keygist.text.script import detect_language

if TYPE_CHECKING:
    from keygist.runtime.writing_model import WritingModel

Document = str | Mapping[str, Any]
Job = Callable[[Iterable[Row], Options], Iterator[Result]]
Read = Callable[[Mapping[str, Any], Guidance], tuple[document.Document, Guidance]]

# Rows and characters. A generator needs enough rows to fill batches of equal length; a scorer
# only enough to keep the CPU's cache warm.
WRITER_CHUNK, SCORER_CHUNK = (512, 8_000_000), (32, 100_000)


def call(
    job: Job, documents: Document | Iterable[Document], options: Options
) -> Result | list[Result]:
    """A bad single document raises; in a batch, its result has an `error`."""
    if hasattr(documents, "columns"):  # iterating over a data frame gives its column names
        raise KeygistError("pass a data frame's text column, or its rows as dictionaries")
    if isinstance(documents, Iterable) and not isinstance(documents, str | bytes | Mapping):
        rows = (make_row(item, n, f"row {n}") for n, item in enumerate(documents, 1))
        results = list(job(rows, options))
        if not options.together:
            return results
    else:
        results = list(job([make_row(documents, 1, "")], options))
    if results[0].error:
        raise KeygistError(results[0].error)
    return results[0]


def _read_text(fields: Mapping[str, Any], guidance: Guidance) -> tuple[document.Document, Guidance]:
    return source_document(fields), guidance.plus(fields)


def _request(row: Row, guidance: Guidance, read: Read) -> Request | Result:
    try:
        return Request(row.id, *located(row, lambda fields: read(fields, guidance)))
    except KeygistError as error:
        return Result(row.id, error=str(error))


def own_writer(job: str, options: Options) -> WritingModel:
    return cast("WritingModel", own_model(job, options))


def own_model(job: str, options: Options) -> Model:
    """The user's model, for a job that has no bundled one."""
    if options.model is None:
        [architecture] = (name for name, its_job in UNBUNDLED.items() if its_job == job)
        base = " --entities entities.jsonl" if job == "link" else ""
        raise KeygistError(
            f"`{job}` has no bundled model. Train one, and name it with --model: keygist train "
            f"{architecture} --train train.jsonl --dev dev.jsonl{base} --out runs/{job}"
        )
    return _placed(load_for(job, options.model), options.device)


def model_picker(job: str, options: Options) -> Callable[[Request], Model]:
    """The user's model, or the bundled one for each text's language."""
    chosen = None if options.model is None else load_for(job, options.model)
    return lambda request: _placed(
        chosen or bundled(job, detect_language(request.document.text)), options.device
    )


def _placed(model: Model, device: str) -> Model:
    if device == "cpu":
        return model
    try:
        from keygist.torch_engine.engine import moved
    except ModuleNotFoundError as error:
        raise KeygistError(
            f"--device {device} needs {error.name}: use cpu, or pip install 'keygist[train]'"
        ) from error
    return moved(model, device)


def in_chunks(
    rows: Iterable[Row],
    options: Options,
    pick: Callable[[Request], Any],
    work: Callable[[Any, list[Request]], Iterable[Result]],
    most: tuple[int, int],
    read: Read = _read_text,
) -> Iterator[Result]:
    """Results in input order. `work` is given a model and requests that `pick` sent to it."""
    guidance = options.guidance()
    for chunk in chunks((_request(row, guidance, read) for row in rows), *most, _size):
        groups: dict[Any, dict[int, Request]] = defaultdict(dict)
        for index, item in enumerate(chunk):
            if isinstance(item, Request):
                groups[pick(item)][index] = item
        for model, group in groups.items():
            for index, result in zip(group, work(model, list(group.values())), strict=True):
                chunk[index] = result
        yield from (item for item in chunk if isinstance(item, Result))


def _size(item: Request | Result) -> int:
    return len(item.document.text) if isinstance(item, Request) else 0


def chunks[T](
    items: Iterable[T], rows: int, chars: int, size_of: Callable[[T], int]
) -> Iterator[list[T]]:
    chunk: list[T] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if len(chunk) == rows or size > chars:
            yield chunk
            chunk, size = [], 0
    yield chunk
