"""Taking a request in: its body within the limits, and the lane that suits it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import Any

import msgspec
from starlette.requests import ClientDisconnect, Request

from keygist.server.lane import Lane
from keygist.server.messages import READ, Answer, Refused, Task, refusal
from keygist.server.metrics import Metrics
from keygist.server.settings import Settings

_UPLOAD_SECONDS = 60
# Past these, a request would hold up the others. A file is heavy at any size: it may be compressed.
_ORDINARY_BYTES = {READ: 0, "translate": 4_000}
_OTHER_BYTES, _ORDINARY_WIDTH = 100_000, 12


class _Effort(msgspec.Struct):
    beam: int | None = None
    count: int | None = None
    require: list[Any] | str | None = None


class Intake:
    """Heavy requests have a worker of their own, so that no ordinary one waits behind them."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings = settings
        self._ordinary, self._heavy = (Lane(settings, metrics, heavy) for heavy in (False, True))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._ordinary.running() as self.models, self._heavy.running():
            yield

    def is_healthy(self) -> bool:
        return not all(worker.broken for worker in self._ordinary.workers)

    async def answer(self, request: Request, task: Task) -> Answer:
        """`task` gets the request's body."""
        most = self._settings.max_file if task.job == READ else self._settings.max_body
        ordinary = _ORDINARY_BYTES.get(task.job, _OTHER_BYTES)
        lane, body = None, bytearray()
        try:
            with ExitStack() as held:
                _check_size(int(request.headers.get("content-length", 0)), most)
                async with asyncio.timeout(_UPLOAD_SECONDS):
                    async for part in request.stream():
                        body += part
                        _check_size(len(body), most)
                        if lane is None and len(body) > ordinary:  # so few large ones are held
                            held.enter_context((lane := self._heavy).place())
                if lane is None:
                    lane = self._heavy if _is_wide(body) else self._ordinary
                    held.enter_context(lane.place())
                return await lane.answer(task._replace(body=bytes(body)))
        except TimeoutError, ClientDisconnect:
            return refusal(408, f"the body did not arrive in {_UPLOAD_SECONDS} seconds")
        except Refused as refused:
            return refused.answer


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise Refused(413, f"the body is over the limit of {most:,} bytes")


def _is_wide(body: bytearray) -> bool:
    """Of its search. The worker is the one to say what is wrong with a bad body."""
    try:
        effort = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=_Effort)
    except ValueError, RecursionError, msgspec.DecodeError:
        return False
    required = len(effort.require) if isinstance(effort.require, list) else 1
    return max(effort.beam or 0, effort.count or 0, required) > _ORDINARY_WIDTH
