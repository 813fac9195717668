"""Every job through Python, the command and HTTP, beside its peer. Needs a quiet machine.

Usage: make bench DATA=FOLDER, or python benchmarks/bench.py DATA RUNS [JOB...] [--plot FILE.svg]
"""

import argparse
import asyncio
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import bench_peers as peers
from bench_inputs import Case, cases
from bench_limit import operations, peak_rate
from common import KEYGIST, jsonl, markdown, seconds
from serve import Client, encoded, service

import keygist

ALONE, CLIENTS, PROFILED = 40, 16, 64  # rows that are sent one at a time; at once; counted
COLUMNS = ["Job", "Input", "Python", "Command", "HTTP", "Peer", "Lead", "Products alone"]
# Linux carries a parent's peak memory over to its child, so a small go-between takes the reading.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def shown(duration: float | None) -> str:
    if duration is None:
        return ""
    return f"{1000 * duration:.3g} ms" if duration < 0.9995 else f"{duration:.3g} s"


def process(command: list[str], runs: int) -> str:
    """Its median time, and its peak memory."""
    measure = [sys.executable, "-c", _MEASURE, *command]
    readings = (map(float, subprocess.check_output(measure).split()) for _ in range(runs))
    times, peaks = zip(*readings, strict=True)
    return f"{shown(statistics.median(times))}, {max(peaks):.0f} MB"


async def post(port: int, job: str, rows: list[dict], clients: int) -> None:
    bodies = iter(list(map(encoded, rows)))

    async def client(own: Client) -> None:
        for body in bodies:
            status, answer = await own.ask(f"/v1/{job}", body)
            assert status == 200, answer

    await asyncio.gather(*(client(Client(port)) for _ in range(clients)))


def peer_of(case: Case, scratch: Path) -> tuple[str, peers.Peer]:
    model = keygist.load(case.model)
    match case.job, model.blueprint.config.language:
        case "summarize", _:
            return "sumy", peers.sumy_textrank()
        case "keywords", "en":
            return "yake", peers.yake_keywords()
        case "keywords", "zh":
            return "jieba", peers.jieba_textrank()
        case "translate", _:
            return "CTranslate2", peers.ctranslate2_int8(model, case.rows[:ALONE], scratch)
        case "link", _:
            return "", lambda *_: None
    return "OpenNMT-py", peers.opennmt(case.job, model, case.rows, scratch)


def measure(case: Case, rate: float, scratch: Path) -> tuple[list[list[str]], dict[str, float]]:
    """The table's rows, and the leads over the peer."""
    job = partial(getattr(keygist, case.job), model=keygist.load(case.model), threads=1)
    with multiprocessing.Pool(1) as pool:
        each = pool.apply(operations, (case.job, case.model, case.rows[:PROFILED])) / PROFILED
    name, peer = peer_of(case, scratch)
    inputs = {"one": case.rows[-ALONE:], "batch": case.rows, "long": [case.long]}
    table, leads, path = [], {}, scratch / "rows.jsonl"
    with service(f"--model={case.model}") as (port, _):
        job(case.rows[:CLIENTS])
        asyncio.run(post(port, case.job, case.rows[:CLIENTS], CLIENTS))
        for size, rows in inputs.items():
            together, calls = size == "batch", len(rows) if size == "one" else 1
            ours = seconds(partial(job, rows) if together else lambda r=rows: [*map(job, r)])
            sending = post(port, case.job, rows, CLIENTS if together else 1)
            served = seconds(partial(asyncio.run, sending), time.perf_counter)
            path.write_text(jsonl(rows if together else rows[:1]), "utf-8")
            command = [*KEYGIST, case.job, str(path), "--model", case.model]
            cells = [shown(ours / calls), process(command, 3 if calls > 1 else 1)]
            cells += [shown(served / calls), "", ""]
            if theirs := peer(rows, together):
                leads[size] = theirs / ours
                cells[-2:] = f"{name} {shown(theirs / calls)}", f"{leads[size]:.1f}x"
            limit = f"{each * len(rows) / rate / ours:.0%}" if together else ""
            table.append([f"`{case.label}`" if size == "one" else "", size, *cells, limit])
    return table, leads


def plot(leads: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for size, label, shift in (("one", "One at a time", -0.2), ("batch", "A batch", 0.2)):
        places = [at + shift for at in range(len(leads))]
        bars = axes.barh(places, [each[size] for each in leads.values()], 0.4, label=label)
        axes.bar_label(bars, fmt="{:.1f}", padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(leads)), list(leads))
    axes.set_xlabel("keygist's speed, in times its peer's")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, help="with a model for each job that has no bundled one")
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--plot", type=Path)
    given = parser.parse_intermixed_args()
    chosen = [c for c in cases(given.data, given.runs) if c.job in (given.jobs or [c.job])]
    rate, leads = peak_rate(), {}
    print(f"Matrix products: {rate / 1e9:.0f} GFLOP a CPU-second.")
    # It inherits keygist's setting that turns ONNX Runtime's telemetry off.
    print(f"Imports alone: {process([sys.executable, '-c', 'import numpy, onnxruntime'], 5)}.\n")
    print(markdown(COLUMNS, []), end="")
    for case in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            table, leads[case.label] = measure(case, rate, Path(scratch))
        print("".join(f"| {' | '.join(cells)} |\n" for cells in table), end="", flush=True)
    if given.plot:
        plot({label: each for label, each in leads.items() if each}, given.plot)


if __name__ == "__main__":
    main()
