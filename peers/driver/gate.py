"""How often the gate is wrong beside a busy neighbour, and how often the medians of five runs are."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .tools import NVTX, Bench, print_table, probe

LIMIT_PERCENT = 10
FLOOR_NS = 100_000
UNDECIDED = 3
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
def on_a_busy_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    neighbour = subprocess.Popen([sys.executable, "-c", NEIGHBOUR])
    try:
        yield
    finally:
        neighbour.kill()
        neighbour.wait()
        os.sched_setaffinity(0, cores)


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
    for side in ("base", "new"):
        shutil.rmtree(bench.folder / side, ignore_errors=True)
        (bench.folder / side).mkdir()
    for run in range(5):
        for side, name in (("base", ""), ("new", slower)):
            bench.run([NVTX, "record", "-o", f"{side}/{run}.nvtx", "--", probe("gated"), name])
    changes = json.loads(bench.run([NVTX, "diff", "base", "new", "--format=json"]))["changes"]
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
    results: dict[tuple[str, str], list[tuple[str, Result]]] = {
        (case, method): [] for case in CASES for method in methods
    }
    with on_a_busy_core():
        for case, slower in trials:
            for method, compare in methods.items():
                results[case, method].append((slower, compare(bench, slower)))
    header = ["", "", "Comparisons", "Caught", "False alarms", "Undecided", "Median runs", "Median seconds"]
    rows = [row_of(case, method, found) for (case, method), found in results.items()]
    print_table("The gate beside a busy neighbour", header, rows)
