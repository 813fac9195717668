"""A queue of requests, and the workers that take them in batches."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NamedTuple

from keygist.server.messages import Answer, Refused, Task
from keygist.server.metrics import Metrics
from keygist.server.process import WorkerProcess, log
from keygist.server.settings import Settings

_HEAVY_PLACES = 8
_BATCH_ROWS, _BATCH_BYTES = 32, 200_000
_LINGER, _LONGEST_LINGER = 0.25, 0.02  # of the last batch's time; seconds


class _Waiting(NamedTuple):
    task: Task
    answer: asyncio.Future[Answer]


class Lane:
    """A batch is what arrived while the workers were busy, so a lone request never waits."""

    def __init__(self, settings: Settings, metrics: Metrics, heavy: bool) -> None:
        count = 1 if heavy else settings.workers
        self.workers = [WorkerProcess(settings, heavy) for _ in range(count)]
        self._places = min(_HEAVY_PLACES, settings.queue) if heavy else settings.queue
        self._most = 1 if heavy else _BATCH_ROWS
        self._waiting: list[_Waiting] = []
        self._arrived, self._taken, self._metrics = asyncio.Event(), 0, metrics
        metrics.in_hand.labels("heavy" if heavy else "ordinary").set_function(lambda: self._taken)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Answer]:
        """Yields the list of models."""
        loops: list[asyncio.Task[None]] = []
        try:
            starts = (worker.start() for worker in self.workers)
            for outcome in await asyncio.gather(*starts, return_exceptions=True):
                if isinstance(outcome, BaseException):
                    raise outcome
                models = outcome
            loops = [asyncio.create_task(self._feed(worker)) for worker in self.workers]
            yield models
        finally:
            for loop in loops:
                loop.cancel()
            for worker in self.workers:
                await worker.stop()

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held from before `answer` until after it."""
        if self._taken >= self._places:
            raise Refused(429, "the queue is full; try again shortly")
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1

    async def answer(self, task: Task) -> Answer:
        waiting = _Waiting(task, asyncio.get_running_loop().create_future())
        self._waiting.append(waiting)
        self._arrived.set()
        return await waiting.answer

    async def _feed(self, worker: WorkerProcess) -> None:
        while True:
            await self._until(1)
            batch, started = self._next_batch(), time.perf_counter()
            self._metrics.batch_rows.observe(len(batch))
            answers = await worker.answers([waiting.task for waiting in batch])
            for waiting, answer in zip(batch, answers, strict=True):
                if answer.log:
                    log.error("a request failed:\n%s", answer.log)
                if not waiting.answer.done():
                    waiting.answer.set_result(answer)
            # Clients that were just answered often ask again at once, and make a fuller batch.
            if len(batch) > 1:
                with suppress(TimeoutError):
                    pause = min(_LINGER * (time.perf_counter() - started), _LONGEST_LINGER)
                    async with asyncio.timeout(pause):
                        await self._until(min(len(self._waiting) + len(batch), self._most))

    async def _until(self, waiting: int) -> None:
        while len(self._waiting) < waiting:
            self._arrived.clear()
            await self._arrived.wait()

    def _next_batch(self) -> list[_Waiting]:
        """The oldest request, and those of its job that fit with it, up to one worker's share."""
        most = min(self._most, max(1, math.ceil(self._taken / len(self.workers))))
        batch: list[_Waiting] = []
        rest, job, size = [], self._waiting[0].task.job, 0
        for waiting in self._waiting:
            if waiting.task.job == job and len(batch) < most and size < _BATCH_BYTES:
                batch.append(waiting)
                size += len(waiting.task.body)
            else:
                rest.append(waiting)
        self._waiting = rest
        return batch
