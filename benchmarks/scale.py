"""Big jobs: the gain from workers, kills, memory, and a Ray cluster that loses a node.

python benchmarks/scale.py DATA workers|kills|memory|ray
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from contextlib import chdir, suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
from common import KEYGIST, jsonl, markdown, read_set

KILLS = 20


def write_input(data: Path, name: str, size: int) -> None:
    rows = ({"text": row["text"]} for row in cycle(read_set(data, name, "test")))
    Path("in.jsonl").write_text(jsonl(list(islice(rows, size))), "utf-8")


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([*KEYGIST, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def same(first: str, second: str) -> bool:
    return Path(first).read_bytes() == Path(second).read_bytes()


def workers(data: Path) -> None:
    table = []
    cases = ("headline", "news-en", 2000), ("summarize", "news-cnndm-en", 3000)
    for job, name, size in (*cases, ("keywords", "titles-zh", 8000)):
        write_input(data, name, size)
        ways = ["--json"], ["-o", "one.jsonl"], ["-o", "all.jsonl", "--workers=all"]
        rates = [f"{size / seconds(job, 'in.jsonl', *way):.0f}" for way in ways]
        assert same("one.jsonl", "all.jsonl")
        table.append([f"`{job}`, {size:,} rows of `{name}`", *rates])
    print(markdown(["Rows a second", "Printed", "`-o`", "`-o`, `--workers all`"], table))


def kills(data: Path) -> None:
    """Each run is killed at a random moment in the first fifth of an undisturbed run's time."""
    write_input(data, "news-en", 20_000)
    command, rng = ["keywords", "in.jsonl", "-o"], random.Random(0)
    whole = seconds(*command, "whole.jsonl")
    killed = 0
    for attempt in range(KILLS):
        options = ["out.jsonl", f"--workers={1 + attempt % 2}"]
        with subprocess.Popen([*KEYGIST, *command, *options], stderr=subprocess.DEVNULL) as process:
            time.sleep(rng.uniform(0, whole / 5))
            process.kill()
        killed += process.returncode == -9
    seconds(*command, "out.jsonl")
    hidden = [name for name in os.listdir() if name.startswith(".")]
    print(f"{killed} kills; equal: {same('whole.jsonl', 'out.jsonl')}; left behind: {hidden}")


def memory(_: Path) -> None:
    """Short rows and the cheapest job, so that a million are soon done. No two rows are alike."""
    table = []
    for size in (100_000, 1_000_000):
        with open("in.jsonl", "w") as file:
            file.writelines(f'{{"text": "Ferry f{n} left."}}\n' for n in range(size))
        command = ["keywords", "in.jsonl", "--method=textrank", "-o", "out.jsonl", "--workers=2"]
        peak = 0
        with psutil.Popen([*KEYGIST, *command]) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    sizes = (each.memory_info().rss for each in [process, *process.children()])
                    peak = max(peak, sum(sizes))
                time.sleep(0.1)
        with open("out.jsonl") as file:
            assert sum(1 for _ in file) == size
        table.append([f"{size:,}", f"{peak / 1e6:.0f}"])
    print(markdown(["Rows", "Peak MB, all processes"], table))


def ray(data: Path) -> None:
    """A head with no core and two worker nodes. One node is killed once results are coming."""
    from keygist.scale.ray_cluster import staying_local

    write_input(data, "news-en", 6000)
    seconds("keywords", "in.jsonl", "-o", "whole.jsonl")
    with staying_local():
        from ray.cluster_utils import Cluster

        cluster = Cluster(True, head_node_args={"num_cpus": 0, "include_dashboard": False})
        try:
            nodes = [cluster.add_node(num_cpus=1) for _ in range(2)]
            options = ["in.jsonl", "-o", "out.jsonl", f"--ray={cluster.address}"]
            with subprocess.Popen([*KEYGIST, "keywords", *options]) as process:
                while not (written := sum(p.stat().st_size for p in Path().glob(".*.partial"))):
                    assert process.poll() is None
                    time.sleep(0.05)
                victim = next(node for node in nodes if has_worker(node))
                cluster.remove_node(victim, allow_graceful=False)
        finally:
            cluster.shutdown()
    share = written / Path("whole.jsonl").stat().st_size
    print(f"a node killed at {share:.0%} of the output; equal: {same('whole.jsonl', 'out.jsonl')}")


def has_worker(node) -> bool:
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return any("_Work" in " ".join(each.cmdline()) for each in raylet.children(recursive=True))


def main() -> None:
    measures = {measure.__name__: measure for measure in (workers, kills, memory, ray)}
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("measure", choices=measures)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        measures[arguments.measure](arguments.data)


if __name__ == "__main__":
    main()
