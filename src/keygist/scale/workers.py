"""A job on several processes, with its results in input order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection, wait

from keygist.errors import KeygistError
from keygist.io.rows import Row
from keygist.jobs.options import Options
from keygist.result import Result
from keygist.scale.blocks import blocks
from keygist.scale.runner import Runner

_AHEAD = 3  # blocks a worker: enough to cover a slow one, few enough to bound memory
_runner: Runner  # in a worker


def on_workers(job: str, rows: Iterable[Row], options: Options, workers: int) -> Iterator[Result]:
    context = multiprocessing.get_context("spawn")  # a fork would copy other threads' locks
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _start, (Runner(job, options), lifeline))
    pending: deque[Future[list[Result]]] = deque()
    with pool, lifeline:
        try:
            for block in blocks(rows, workers):
                pending.append(pool.submit(_work, block))
                while pending and (pending[0].done() or len(pending) > _AHEAD * workers):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        except BrokenProcessPool:
            raise KeygistError("a worker was killed; if memory ran out, use fewer") from None
        except BaseException:
            held.close()  # the blocks in hand are not worth waiting for
            raise


def _start(runner: Runner, lifeline: Connection) -> None:
    global _runner
    _runner = runner
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def end_with_parent() -> None:
        wait([lifeline])  # its other end closes even when the parent is killed outright
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(block: list[Row]) -> list[Result]:
    return _runner.results(block)
