"""A progress bar on a terminal, by the bytes of the input that have been read."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

_DELAY = 0.5  # seconds: a short job does not pay for importing rich


class Bar:
    def __init__(self, files: Sequence[str], stack: ExitStack | None) -> None:
        """With no `stack` to close it on, nothing is ever shown."""
        self._files, self._stack, self._due = files, stack, time.monotonic() + _DELAY
        self._progress: Any = None
        self._file: IO[bytes] | None = None
        self._bytes_before = self._size = self._rows = 0

    def opened(self, file: IO[bytes]) -> None:
        if self._stack:
            self._bytes_before += self._size
            self._file, self._size = file, os.fstat(file.fileno()).st_size

    def advance(self) -> None:
        self._rows += 1
        if self._stack is None or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.1
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._progress = self._stack.enter_context(bar)
            total = sum(os.path.getsize(file) for file in self._files if os.path.isfile(file))
            self._task = bar.add_task("", total=total or None)
        file = self._file
        position = file.tell() if file and not file.closed and file.seekable() else self._size
        done = self._bytes_before + position
        self._progress.update(self._task, completed=done, description=f"{self._rows:,} documents")


@contextmanager
def progress_bar(files: Sequence[str], printing: bool) -> Iterator[Bar]:
    """Results that are printed on the same terminal show the progress themselves."""
    shown = sys.stderr.isatty() and not (printing and sys.stdout.isatty())
    with ExitStack() as stack:
        yield Bar(files, stack if shown else None)
