"""Request bodies to response bodies. This runs in a worker."""

import traceback
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from itertools import islice
from typing import Any

import msgspec

from keygist.errors import KeygistError
from keygist.io.fields import located, source_document
from keygist.io.formats.json_rows import jsonl_rows
from keygist.io.reader import Reader
from keygist.io.rows import Row, Wanted, make_row
from keygist.jobs.options import Options, make_options
from keygist.server.messages import READ, Answer, Task, answer, refusal
from keygist.server.schema import GUIDANCE, OPTIONS, READS
from keygist.server.served import Served
from keygist.server.settings import Settings

_MOST_ROWS = 100  # of a file


class Answerer:
    def __init__(self, settings: Settings) -> None:
        self._settings, self.served = settings, Served(settings.models)

    def answers(self, tasks: Sequence[Task]) -> list[Answer]:
        """The tasks are of one job. A fault that one of them meets is kept from the others."""
        try:
            if tasks[0].job == READ:
                return [self._read(task) for task in tasks]
            return self._run(tasks[0].job, [task.body for task in tasks])
        except BaseException as error:  # a panic in a native library is no Exception
            if tasks[1:]:
                return [self.answers([task])[0] for task in tasks]
            if isinstance(error, KeygistError):
                return [refusal(422, str(error))]
            # The error's own message may quote the text.
            trace = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
            return [refusal(500, "keygist failed on this request")._replace(log=trace)]

    def _run(self, job: str, bodies: Sequence[bytes]) -> list[Answer]:
        answers: dict[int, Answer] = {}
        groups: dict[str, dict[int, Row]] = defaultdict(dict)
        options: dict[str, Options] = {}
        for index, body in enumerate(bodies):
            try:
                row, given = _parsed(job, body)
                if (key := repr(given)) not in options:
                    options[key] = self._options(job, given)
                groups[key][index] = row
            except KeygistError as error:
                answers[index] = refusal(422, str(error))
        run = import_module(f"keygist.jobs.{job}").results
        for key, rows in groups.items():
            for index, result in zip(rows, run(rows.values(), options[key]), strict=True):
                answers[index] = answer(422 if result.error else 200, result.to_dict())
        return [answers[index] for index in range(len(bodies))]

    def _options(self, job: str, given: dict[str, Any]) -> Options:
        modelless = given.get("method") == "textrank" and given["model"] is None
        model = None if modelless else self.served.pick(job, given["model"])
        machine = {"threads": self._settings.threads or 1, "device": self._settings.device}
        return make_options(job, given | machine | {"model": model})

    def _read(self, task: Task) -> Answer:
        rows, room = [], self._settings.max_body
        found = Reader(text_field=task.text_field).file_rows(task.name, task.body)
        for row in islice(found, _MOST_ROWS):
            rows.append(_document(row))
            room -= len(rows[-1].get("text", "").encode())
            if room < 0 and not rows[1:]:
                return refusal(413, f"{task.name}: its text is over the limit of a request")
            if room < 0:
                return answer(200, {"rows": rows[:-1], "more": True})
        return answer(200, {"rows": rows, "more": next(found, None) is not None})


def _parsed(job: str, body: bytes) -> tuple[Row, dict[str, Any]]:
    """The row, read as a line of a file is; and the options that stand among its fields."""
    try:
        text = body.decode()
    except UnicodeError:
        raise KeygistError("the body must be JSON in UTF-8") from None
    row = next(jsonl_rows([text], "", Wanted(frozenset(), job == "describe")), None)
    if row is None or row.error:
        raise KeygistError(f"the body is {row.error if row else 'empty'}")
    names = Options.__dataclass_fields__.keys() - {*GUIDANCE, *READS[job]}
    given = {k: v for k, v in row.columns.items() if k in names and v is not None}
    try:
        options = msgspec.structs.asdict(msgspec.convert(given, OPTIONS[job]))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise KeygistError(f"bad option for `{job}`: {error}") from None
    fields = {name: value for name, value in row.columns.items() if name not in given}
    return make_row(fields, 1, ""), options


def _document(row: Row) -> dict[str, Any]:
    """`row` is for posting to a job, and `text` is what the spans will count in."""
    try:
        document = located(row, source_document)
    except KeygistError as error:
        return {"id": row.id, "error": str(error)}
    kept = {name: row.fields[name] for name in ("title", *GUIDANCE) if row.fields.get(name)}
    kept |= {"sections": row.fields["sections"]} if document.sections else {"text": document.text}
    return {"id": row.id, "text": document.text, "row": kept}
