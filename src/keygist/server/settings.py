"""What the service is started with."""

from msgspec import Struct


class Settings(Struct, frozen=True, kw_only=True):
    host: str
    port: int
    allowed_hosts: list[str]  # the names that it answers to, besides its own
    models: list[str]
    device: str
    threads: int | None
    workers: int
    queue: int  # ordinary requests that may be in hand at once
    max_body: int  # bytes
    max_file: int
    timeout: float  # seconds for one batch
