"""Who may ask: the Host and Origin headers, and the API key. Every request passes through here."""

import asyncio
import hmac
import ipaddress
import time
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from keygist.server.messages import Answer, Refused
from keygist.server.metrics import Metrics
from keygist.server.settings import Settings

_DRAIN_SECONDS = 5
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
]
_BY_STATUS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


def response(answer: Answer) -> Response:
    return Response(answer.body, answer.status, _BY_STATUS.get(answer.status), "application/json")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, key: str | None, metrics: Metrics) -> None:
        self._app, self._key, self._metrics = app, key, metrics
        # These are trusted as origins too: a proxy for one of them may rewrite the Host.
        self._allowed = {_hostname(f"//{host}") for host in settings.allowed_hosts} - {""}
        self._names = {"localhost", settings.host.lower(), *self._allowed} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, exchange = time.perf_counter(), _Exchange(receive, send)
        try:
            self._check(scope["path"], Headers(scope=scope))
        except Refused as refused:
            await response(refused.answer)(scope, exchange.receive, exchange.send)
        else:
            await self._app(scope, exchange.receive, exchange.send)
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.requests.labels(route, exchange.status).inc()
        self._metrics.seconds.labels(route).observe(time.perf_counter() - started)

    def _check(self, path: str, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_ours(_hostname(f"//{host}")):
            raise Refused(400, "unknown Host: name it at start, with --allow-host")
        # Any site can make a browser post here, though it cannot read the answer.
        if origin and origin.partition("://")[2] != host and _hostname(origin) not in self._allowed:
            raise Refused(403, "a page of another site may not use this service")
        if self._key and path.startswith(("/v1", "/metrics")):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode("latin-1"), self._key.encode())
            if not (right and scheme.lower() == "bearer"):
                raise Refused(401, "send the API key, as `Authorization: Bearer KEY`")

    def _is_ours(self, name: str) -> bool:
        """Another site's name can be made to lead here. An address cannot be taken over so."""
        if name in self._names:
            return True
        with suppress(ValueError):
            return ipaddress.ip_address(name).is_loopback or self._key is not None
        return False


class _Exchange:
    """Reads on after an early refusal: a client cut off while it sends would never see it."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send, self._unread, self.status = receive, send, True, 500

    async def receive(self) -> Message:
        message = await self._receive()
        self._unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            message["headers"] = [*message["headers"], *_HEADERS]
        elif self.status >= 400 and self._unread and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    while self._unread:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)


def _hostname(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if "@" in parts.netloc else parts.hostname or ""
