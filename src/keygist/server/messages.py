"""What passes between the HTTP process and a worker: MessagePack, each after its length."""

import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from keygist.io.results import json_line

READ = "read"  # the task that takes the text out of a file
LENGTH = struct.Struct("!Q")


class Task(NamedTuple):
    job: str
    body: bytes
    name: str = ""  # of a file to read
    text_field: str | None = None


class Answer(NamedTuple):
    status: int
    body: bytes
    log: str | None = None

    def error(self) -> str:
        return self.log or str(msgspec.json.decode(self.body)["error"])


def answer(status: int, fields: Mapping[str, Any]) -> Answer:
    return Answer(status, json_line(fields).encode(errors="backslashreplace"))


def refusal(status: int, message: str) -> Answer:
    return answer(status, {"error": message})


class Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.answer = refusal(status, message)


def framed(message: object) -> bytes:
    data = msgspec.msgpack.encode(message)
    return LENGTH.pack(len(data)) + data
