"""The time and memory of the `nvtx` command."""

import itertools
import shutil
import sys
from pathlib import Path

from .tools import (
    MILLION,
    NVTX,
    PROFILE,
    RECORD,
    Bench,
    Command,
    megabytes,
    print_table,
    probe,
)


def compare(bench: Bench, title: str, commands: dict[str, Command]) -> None:
    """The first command is the peer."""
    costs = bench.least(list(commands.values()), rounds=7)
    rows = [
        [name, f"{cost.seconds:.3f}", megabytes(cost), f"{costs[0].seconds / cost.seconds:.1f}×"]
        for name, cost in zip(commands, costs)
    ]
    print_table(title, ["", "Seconds", "Peak MB", "Speed"], rows)


def clock(bench: Bench) -> None:
    expected = int(bench.run([*RECORD, probe("workload"), "clock", 0]))
    recorded = next(row["max_ns"] for row in bench.rows("run.nvtx") if row["name"] == "wait")
    row = [f"{expected:,}", f"{recorded:,}", f"{abs(recorded - expected) / expected:.5%}"]
    print_table("A 10-second range", ["Monotonic clock, ns", "Recorded, ns", "Difference"], [row])


def report(bench: Bench) -> None:
    for tool, trace in ((RECORD, "run.nvtx"), (PROFILE, "run.sqlite")):
        bench.run([*tool, probe("workload"), "mixed", MILLION])
        bench.expect_ranges(trace, MILLION)
    commands: dict[str, Command] = {
        "`nsys stats -r nvtx_sum`": ["nsys", "stats", "-r", "nvtx_sum", "run.sqlite"],
        "`nvtx report`, from the same export": [NVTX, "report", "run.sqlite"],
        "`nvtx report`, from `.nvtx`": [NVTX, "report", "run.nvtx"],
    }
    compare(bench, "A report on a million ranges", commands)

    bench.run([*RECORD, probe("workload"), "names", MILLION])
    flags = {"A row for their site": [], "A row for each": ["--exact-names"]}
    costs = bench.least([[NVTX, "report", "run.nvtx", *own] for own in flags.values()], rounds=3)
    rows = [[name, f"{cost.seconds:.2f}", megabytes(cost)] for name, cost in zip(flags, costs)]
    print_table("A report on a million names", ["", "Seconds", "Peak MB"], rows)


def summarize(bench: Bench, traces: Path) -> None:
    (bench.folder / "traces").mkdir()
    originals = sorted(traces.resolve().rglob("*.json"))
    if not originals:
        sys.exit(f"{traces} holds no .json file")
    size = 0
    for number, original in zip(range(300), itertools.cycle(originals)):
        shutil.copy(original, bench.folder / f"traces/{number}.json")
        size += original.stat().st_size
    load = "import glob, json\nfor path in glob.glob('traces/*.json'): json.load(open(path))"
    commands: dict[str, Command] = {
        "Python's `json.load` alone": [sys.executable, "-c", load],
        "`nvtx summarize -f all -e`": [NVTX, "summarize", "traces", "-f", "all", "-e", "-o", "summary"],
    }
    compare(bench, f"300 compile-time traces, {size / MILLION:.0f} MB", commands)


