"""A worker, as the HTTP process sees it."""

import asyncio
import logging
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from keygist.errors import KeygistError
from keygist.server.messages import LENGTH, Answer, Task, framed, refusal
from keygist.server.settings import Settings

log = logging.getLogger("keygist")
_GONE = (EOFError, OSError, RuntimeError)  # the last is uvloop's, for a closed pipe


class WorkerProcess:
    def __init__(self, settings: Settings, heavy: bool) -> None:
        self._settings, self._heavy = settings, heavy
        self._process: Process | None = None
        self.broken = False  # it died, and did not start again

    async def start(self) -> Answer:
        """Returns the list of models."""
        # -P: a file in the current folder must not stand in for a module.
        command = [sys.executable, "-P", "-m", "keygist.server.worker"]
        try:
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, start_new_session=True
            )
            [models] = await self._exchange((self._settings, self._heavy))
        except _GONE:
            models = refusal(500, "a worker could not start")
        self.broken = models.status != 200
        if self.broken:
            await self.stop()
            raise KeygistError(models.error())
        return models

    async def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def answers(self, tasks: Sequence[Task], again: bool = True) -> list[Answer]:
        """If the worker dies, each task is tried alone on a new one: few of them are to blame."""
        try:
            if self._process is None:
                await self.start()
            async with asyncio.timeout(self._settings.timeout):
                return await self._exchange(tasks)
        except KeygistError as error:
            log.error("%s", error)
            failure = refusal(503, "a worker could not start")
        except TimeoutError:
            log.error("a batch ran out of time, and its worker is replaced")
            failure = refusal(504, f"not done in {self._settings.timeout:g} seconds")
            await self.stop()
        except _GONE:
            log.error("a worker died, and is replaced")
            failure = refusal(500, "the worker died on this request; it may have run out of memory")
            await self.stop()
            if again:
                return [(await self.answers([task], again=False))[0] for task in tasks]
        return [failure] * len(tasks)

    async def _exchange(self, message: object) -> list[Answer]:
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(framed(message))
        [size] = LENGTH.unpack(await self._process.stdout.readexactly(LENGTH.size))
        data = await self._process.stdout.readexactly(size)
        return msgspec.msgpack.decode(data, type=list[Answer])
