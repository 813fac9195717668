"""The service under load, beside the command and the library.

python benchmarks/serve.py DATA load|latency|overload [--seconds S] [--cases JOB:SET...]
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path

import psutil
from common import KEYGIST, jsonl, markdown, read_set

import keygist

CASES = ["headline:news-en", "headline:news-zh", "summarize:news-cnndm-en", "keywords:titles-zh"]
CLIENTS, DOCUMENTS, OFFLINE_ROWS = 32, 500, 2000


class Client:
    """One kept connection. A full HTTP library would take a core from the service."""

    def __init__(self, port: int) -> None:
        self._port, self._streams = port, None

    async def ask(self, path: str, body: bytes = b"") -> tuple[int, bytes]:
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        reply = await reader.readuntil(b"\r\n\r\n")
        size = int(reply.split(b"content-length: ")[1].split()[0])
        return int(reply.split()[1]), await reader.readexactly(size)

    async def timed(self, path: str, body: bytes = b"") -> tuple[int, float]:
        start = time.perf_counter()
        status, _ = await self.ask(path, body)
        return status, 1000 * (time.perf_counter() - start)


@contextmanager
def service(*options: str):
    command = [*KEYGIST, "serve", "--port=0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            yield int(process.stderr.readline().rpartition(b":")[2]), psutil.Process(process.pid)
        finally:
            process.terminate()


def documents(data: Path, name: str) -> list[dict]:
    rows = read_set(data, name, "test")[:DOCUMENTS]
    return [{"id": number, "text": row["text"]} for number, row in enumerate(rows)]


def encoded(row: dict) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode()


def offline(job: str, rows: list[dict], *options: str) -> tuple[float, list[bytes]]:
    """The command's rows a second, with the time of a run on one row taken off; and its lines."""
    seconds = []
    for size in (1, OFFLINE_ROWS):
        with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
            Path(file.name).write_text(jsonl(list(islice(cycle(rows), size))), "utf-8")
            start = time.perf_counter()
            printed = subprocess.check_output([*KEYGIST, job, file.name, "--json", *options])
            seconds.append(time.perf_counter() - start)
    return OFFLINE_ROWS / (seconds[1] - seconds[0]), printed.splitlines()


async def load(job: str, rows: list[dict], seconds: float) -> dict[str, str]:
    plain, expected = offline(job, rows)
    parallel, _ = offline(job, rows, "--workers=all")
    bodies, turns, outcomes, memory = list(map(encoded, rows)), count(), Counter(), []
    with service() as (port, process):
        end = time.perf_counter() + seconds

        async def client(own: Client) -> None:
            while time.perf_counter() < end:
                number = next(turns) % len(rows)
                outcomes[
                    await own.ask(f"/v1/{job}", bodies[number]) == (200, expected[number])
                ] += 1

        async def watch() -> None:
            for _ in range(3):
                await asyncio.sleep(seconds / 3)
                memory.append(sum(p.memory_info().rss for p in [process, *process.children()]))

        await asyncio.gather(watch(), *(client(Client(port)) for _ in range(CLIENTS)))
        rate = outcomes.total() / (seconds + time.perf_counter() - end)
    return {
        "Requests a second": f"{rate:.0f}",
        "Of the command's rate": f"{rate / plain:.0%} of {plain:.0f}",
        "Of `--workers all`": f"{rate / parallel:.0%} of {parallel:.0f}",
        "Failed or different": f"{outcomes[False]} of {outcomes.total():,}",
        "MB after each third": ", ".join(f"{size / 1e6:.0f}" for size in memory),
    }


async def latency(job: str, rows: list[dict], _: float) -> dict[str, str]:
    """Turn about in tens, so that both sides meet the same noise and neither a cold cache."""
    calls, requests, function = [], [], getattr(keygist, job)
    with service() as (port, _):
        client = Client(port)
        for first in range(0, 300, 10):
            for row in rows[first : first + 10]:
                start = time.perf_counter()
                function(row)
                calls.append(1000 * (time.perf_counter() - start))
            for row in rows[first : first + 10]:
                requests.append((await client.timed(f"/v1/{job}", encoded(row)))[1])
    call, request = map(statistics.median, (calls, requests))
    return {
        "Python": f"{call:.1f} ms",
        "HTTP": f"{request:.1f} ms",
        "Ratio": f"{request / call:.2f}",
    }


async def overload(job: str, rows: list[dict], seconds: float) -> list[list[str]]:
    text = "\n\n".join(row["text"] for row in rows)
    huge = (text * (5_000_000 // len(text))).encode()[:4_500_000].decode(errors="ignore")
    small = cycle(map(encoded, rows))
    crowds = {
        "Nothing": (0, small),
        "One client with 4.5 MB documents": (1, cycle([encoded({"text": huge})])),
        "16 such clients": (16, cycle([encoded({"text": huge})])),
        "One client with 45 MB documents": (1, cycle([encoded({"text": huge * 10})])),
        "500 clients with small documents": (500, small),
    }

    async def repeat(port: int, path: str, bodies, end: float, pause: float) -> list:
        client, seen = Client(port), []
        while time.perf_counter() < end:
            seen.append(await client.timed(path, next(bodies)))
            await asyncio.sleep(1 if seen[-1][0] != 200 and not pause else pause)  # as Retry-After
        return seen

    def told(seen: list) -> str:
        statuses = Counter(status for status, _ in seen)
        return ", ".join(f"{number} x {status}" for status, number in sorted(statuses.items()))

    def timed(seen: list) -> str:
        times = [ms for status, ms in seen if status == 200]
        return f"{told(seen)}; {statistics.median(times):.0f} / {max(times):.0f} ms"

    table = []
    with service() as (port, _):
        for name, (clients, bodies) in crowds.items():
            end = time.perf_counter() + seconds
            own, health, *crowd = await asyncio.gather(
                repeat(port, f"/v1/{job}", small, end, 0.05),
                repeat(port, "/health", cycle([b""]), end, 0.05),
                *(repeat(port, f"/v1/{job}", bodies, end, 0) for _ in range(clients)),
            )
            table.append(
                [name, told([x for seen in crowd for x in seen]), timed(own), timed(health)]
            )
    return table


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["load", "latency", "overload"])
    parser.add_argument("--seconds", type=float, help="default: 60 for load, 6 for overload")
    parser.add_argument("--cases", nargs="+", default=CASES)
    arguments = parser.parse_args()
    if arguments.measure == "overload":
        rows = documents(arguments.data, "news-cnndm-en")
        table = asyncio.run(overload("summarize", rows, arguments.seconds or 6))
        print(markdown(["Meanwhile", "Its answers", "A small request", "`/health`"], table))
        return
    measure, table = load if arguments.measure == "load" else latency, []
    for job, name in (case.split(":") for case in arguments.cases):
        found = asyncio.run(measure(job, documents(arguments.data, name), arguments.seconds or 60))
        table.append([f"`{job}`, `{name}`", *found.values()])
    print(markdown(["Job", *found], table))


if __name__ == "__main__":
    main()
