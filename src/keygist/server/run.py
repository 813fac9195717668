"""Starting and stopping the service."""

import ipaddress
import logging
import signal
import socket
import sys

import uvicorn

from keygist.errors import KeygistError
from keygist.server.app import make_app
from keygist.server.guard import Guard
from keygist.server.intake import Intake
from keygist.server.metrics import Metrics
from keygist.server.settings import Settings

KEY_VARIABLE = "KEYGIST_API_KEY"


class _Server(uvicorn.Server):
    def __init__(self, settings: Settings, key: str | None, address: str) -> None:
        metrics = Metrics()
        self._intake, self._address = Intake(settings, metrics), address
        app = Guard(make_app(self._intake, metrics), settings, key, metrics)
        # An access log would hold the names of users' files.
        super().__init__(
            uvicorn.Config(app, lifespan="off", ws="none", access_log=False, log_level="warning")
        )

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        """On a signal, uvicorn stops listening and returns once the requests in hand are done."""
        async with self._intake.running():
            # uvicorn raises the signal again as it returns, and an orderly stop is no failure.
            signal.signal(signal.SIGTERM, self.handle_exit)
            print(f"keygist: serving on {self._address}", file=sys.stderr, flush=True)
            await super().serve(sockets)


def serve(settings: Settings, key: str | None) -> None:
    logging.basicConfig(format="keygist: %(message)s")
    with _listen(settings.host, settings.port, key) as listener:
        bound, port = listener.getsockname()[:2]
        address = f"http://{f'[{bound}]' if ':' in bound else bound}:{port}"
        _Server(settings, key, address).run([listener])


def _listen(host: str, port: int, key: str | None) -> socket.socket:
    if not 0 <= port <= 65535:
        raise KeygistError(f"--port is from 0 to 65535, not {port}")
    try:
        found = socket.getaddrinfo(host or None, port, 0, socket.SOCK_STREAM, 0, socket.AI_PASSIVE)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not (key or ipaddress.ip_address(address[0]).is_loopback):
            raise KeygistError(
                f"other machines can reach {address[0]}, so it needs an API key: set {KEY_VARIABLE}"
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise KeygistError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
