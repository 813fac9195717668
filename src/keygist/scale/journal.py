"""Results kept on disk as they come, so that a job that was stopped need not repeat them.

A result is reused only for the very row that it came from, under the same options and model. The
output is always written afresh, so resuming works alike for every format, and for a pipe as input.
"""

import hashlib
import json
import os
import pickle
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

from keygist import __version__
from keygist.errors import KeygistError
from keygist.io.rows import Row
from keygist.jobs.options import Options
from keygist.result import Result
from keygist.runtime.folder import BUNDLED

Work = Callable[[Iterable[Row]], Iterable[Result]]

# Held exclusively, the write-ahead log needs no shared memory, and keeps a second run out.
_OPEN = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS done (number INTEGER PRIMARY KEY, digest BLOB, result TEXT);
"""


class Journal:
    def __init__(self, database: sqlite3.Connection, recipe: bytes) -> None:
        self._database, self._recipe, self.reused = database, recipe, 0

    def results(self, rows: Iterable[Row], work: Work) -> Iterator[Result]:
        """The kept ones, for as long as the rows are the same; then `work`'s for the rest."""
        rows = iter(rows)
        with closing(self._database.execute("SELECT * FROM done ORDER BY number")) as kept:
            for (_, digest, result), row in zip(kept, rows, strict=False):
                if digest != self._digest(row):
                    rows = chain([row], rows)
                    break
                self.reused += 1
                yield Result.from_dict(json.loads(result) | {"id": row.id})
        yield from self._recorded(rows, work)

    def _recorded(self, rows: Iterable[Row], work: Work) -> Iterator[Result]:
        digests: deque[bytes] = deque()

        def noted() -> Iterator[Row]:
            for row in rows:
                digests.append(self._digest(row))
                yield row
                self._database.commit()  # more is asked for, so a wait is coming

        for number, result in enumerate(work(noted()), self.reused):
            if number == self.reused:  # not before: a mistyped command must not cost the old work
                self._database.execute("DELETE FROM done WHERE number >= ?", [number])
            entry = number, digests.popleft(), json.dumps(result.to_dict())
            self._database.execute("INSERT INTO done VALUES (?, ?, ?)", entry)
            yield result
        self._database.commit()

    def _digest(self, row: Row) -> bytes:
        return hashlib.sha256(self._recipe + pickle.dumps(row)).digest()[:16]


@contextmanager
def open_journal(output: Path, job: str, options: Options) -> Iterator[Journal]:
    """It lies hidden beside `output`, and outlasts only a run that stopped with work done."""
    path = output.with_name(f".{output.name}.progress")
    path.touch(0o600)
    needed = True
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            database.executescript(_OPEN)
            try:
                yield Journal(database, _recipe(job, options))
                needed = False
            finally:
                if needed:
                    database.commit()
                    needed = database.execute("SELECT 1 FROM done").fetchone() is not None
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise KeygistError(f"{output}: another run is writing it") from None
        raise KeygistError(f"{path}: {error}; without this file the job starts afresh") from None
    finally:
        if not needed:
            path.unlink(missing_ok=True)


def _recipe(job: str, options: Options) -> bytes:
    """All that a result depends on, besides its row."""
    folders = [*BUNDLED.iterdir()]
    if isinstance(options.model, str | os.PathLike):
        folders.append(Path(options.model))
    files = sorted(file for folder in folders for file in folder.glob("[!.]*") if file.is_file())
    # Unlike the time of modification, that of change cannot be copied from another file.
    stamps = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(os.stat, files)]
    described = ascii((__version__, job, replace(options, threads=None), stamps))
    return hashlib.sha256(described.encode()).digest()
