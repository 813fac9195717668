"""Joining a Ray cluster, or starting one that stays on this machine."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any
from unittest import mock

from keygist.errors import KeygistError

LOCAL = "local"
# Ray reads these as it is imported. The second is its switch for loopback, on every system.
_PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def need_ray() -> None:
    try:
        import ray.data  # noqa: F401
    except ImportError as error:
        raise KeygistError("Ray needs the extra: pip install 'keygist[ray]'") from error


@contextmanager
def staying_local() -> Iterator[None]:
    """For starting Ray, which must not have been imported yet.

    With the dashboard and the usage reports off, Ray still starts the process that would serve
    them, and that asks the clouds' metadata addresses where it is. Ray Data does not need it.
    """
    os.environ.update(_PRIVATE)
    need_ray()
    with mock.patch("ray._private.node.Node.start_api_server"):
        yield


@contextmanager
def connected(address: str, workers: int | None) -> Iterator[None]:
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    try:
        if address == LOCAL:
            with staying_local():
                _init(address, num_cpus=workers, include_dashboard=False)
        else:
            need_ray()
            _init(address)
    except (ConnectionError, ValueError) as error:
        raise KeygistError(f"cannot reach Ray at {address}: {error}") from None
    import ray

    try:
        with redirect_stdout(sys.stderr):  # Ray prints the news of a lost worker
            yield
    finally:
        ray.shutdown()


def _init(address: str, **settings: Any) -> None:
    """Quietly, since results may be going to standard output."""
    import ray.data

    ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **settings)
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    ray.data.DataContext.get_current().enable_progress_bars = False
