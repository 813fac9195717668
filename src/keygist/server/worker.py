"""A worker process: batches of tasks on standard input, their answers on standard output."""

import os
import signal
import sys

import msgspec

from keygist.errors import KeygistError
from keygist.server.answers import Answerer
from keygist.server.messages import LENGTH, Answer, Task, answer, framed, refusal
from keygist.server.settings import Settings

_SAMPLES = ("The ferry left at nine.", "大桥今天通车。")


def main() -> None:
    """It ends when its input does: a signal to the whole service must not cost the work in hand."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(answers: list[Answer]) -> None:
        replies.write(framed(answers))
        replies.flush()

    settings, heavy = _receive(tuple[Settings, bool])
    try:
        answerer = Answerer(settings)
        if not heavy:
            _warm(answerer)
    except KeygistError as error:
        send([refusal(500, str(error))])
        return
    if heavy and hasattr(os, "nice"):
        os.nice(5)
    for descriptor in (1, 2):  # from here on, a library's warnings could quote a user's text
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    models = [{"name": name, "jobs": model.jobs} for name, model in answerer.served.models.items()]
    send([answer(200, {"models": models})])
    while True:
        send(answerer.answers(_receive(list[Task])))


def _warm(answerer: Answerer) -> None:
    """No request then waits for a model to load, and a device that is missing shows at start."""
    for job in ("headline", "summarize", "keywords"):
        tasks = [Task(job, msgspec.json.encode({"text": text})) for text in _SAMPLES]
        if (first := answerer.answers(tasks)[0]).status != 200:
            raise KeygistError(first.error())


def _receive[T](kind: type[T]) -> T:
    if not (head := sys.stdin.buffer.read(LENGTH.size)):
        raise SystemExit
    return msgspec.msgpack.decode(sys.stdin.buffer.read(*LENGTH.unpack(head)), type=kind)


if __name__ == "__main__":
    main()
