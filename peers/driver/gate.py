"""How often the gate is wrong beside a busy neighbour, and how often the medians of five runs are."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .tools import NVTX, Bench, print_table, probe

LIMIT_PERCENT = 10
FLOOR_NS = 100_000
UNDECIDED = 3
# The workload mostly waits, so comparisons run side by side, and are each other's neighbours too.
AT_ONCE = 6
# What gets 20% slower, and in how many comparisons.
CASES: dict[str, tuple[list[str], int]] = {
    "Identical code": ([""], 100),
    "CPU work +20%": ([f"compute_{letter}" for letter in "abcdefghijklmnopqrstuvwx"], 50),
    "A sleep +20%": ([f"sleep_{letter}" for letter in "aeimqu"], 25),
    "A lock wait +20%": (["lock_b", "lock_n"], 25),
}
# It copies memory for up to 300 ms, then rests for up to 100 ms.
NEIGHBOUR = """
import random, time
block = bytearray(8 << 20)
while True:
    until = time.monotonic() + random.uniform(0, 0.3)
    while time.monotonic() < until:
        block[:] = block[::-1]
    time.sleep(random.uniform(0, 0.1))
"""


@dataclass(frozen=True)
class Result:
    blamed: set[str]
    is_undecided: bool
    runs: int
    seconds: float


@contextmanager
def on_busy_cores() -> Iterator[None]:
    """Keeps all that is started to two cores, and gives each of them a neighbour."""
    allowed = os.sched_getaffinity(0)
    cores = sorted(allowed)[-2:]
    os.sched_setaffinity(0, cores)
    neighbours = [subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) for _ in cores]
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()
        os.sched_setaffinity(0, allowed)


def by_the_gate(bench: Bench, slower: str) -> Result:
    began = time.perf_counter()
    sides = ["--base", '"$WORKLOAD"', "--new", f'"$WORKLOAD" {slower}']
    done = subprocess.run(
        [str(NVTX), "gate", *sides, f"--fail-over={LIMIT_PERCENT}%", "--format=json"],
        env={**bench.environment, "WORKLOAD": str(probe("gated"))},
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - began
    if not done.stdout:
        sys.exit(f"the gate ended with {done.returncode}:\n{done.stderr}")
    output = json.loads(done.stdout)
    blamed = {line.split(":")[0] for line in output["gate"]["failures"]}
    return Result(blamed, done.returncode == UNDECIDED, output["new_runs"], seconds)


def by_medians(bench: Bench, slower: str) -> Result:
    """Five runs of each in turn, and a limit on the change of their median wall times."""
    began = time.perf_counter()
    folder = Path(tempfile.mkdtemp(dir=bench.folder))
    base, new = folder / "base", folder / "new"
    for run in range(5):
        for side, name in ((base, ""), (new, slower)):
            side.mkdir(exist_ok=True)
            bench.run([NVTX, "record", "-o", side / f"{run}.nvtx", "--", probe("gated"), name])
    changes = json.loads(bench.run([NVTX, "diff", base, new, "--format=json"]))["changes"]
    shutil.rmtree(folder)
    over = [row for row in changes if row["change_percent"] > LIMIT_PERCENT and row["impact_ns"] >= FLOOR_NS]
    return Result({row["name"] for row in over}, False, 5, time.perf_counter() - began)


def row_of(case: str, method: str, results: list[tuple[str, Result]]) -> list[str]:
    counts = [
        len(results),
        sum(slower in result.blamed for slower, result in results),
        sum(bool(result.blamed - {slower}) for slower, result in results),
        sum(result.is_undecided for _, result in results),
    ]
    runs = statistics.median(result.runs for _, result in results)
    seconds = statistics.median(result.seconds for _, result in results)
    return [case, method, *map(str, counts), f"{runs:.0f}", f"{seconds:.1f}"]


def errors(bench: Bench) -> None:
    trials = [
        (case, names[trial % len(names)]) for case, (names, count) in CASES.items() for trial in range(count)
    ]
    # So that every case meets the same machine.
    random.Random(1).shuffle(trials)
    methods = {"`nvtx gate`": by_the_gate, "Medians of 5 runs": by_medians}
    jobs = [(case, method, slower) for case, slower in trials for method in methods]
    results: dict[tuple[str, str], list[tuple[str, Result]]] = {
        (case, method): [] for case in CASES for method in methods
    }
    with on_busy_cores(), ThreadPoolExecutor(AT_ONCE) as pool:
        found = pool.map(lambda job: methods[job[1]](bench, job[2]), jobs)
        for (case, method, slower), result in zip(jobs, found):
            results[case, method].append((slower, result))
    header = ["", "", "Comparisons", "Caught", "False alarms", "Undecided", "Median runs", "Median seconds"]
    rows = [row_of(case, method, own) for (case, method), own in results.items()]
    print_table("The gate beside a busy neighbour", header, rows)
