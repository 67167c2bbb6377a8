"""The time and memory of the `nvtx` command."""

import itertools
import shutil
import sys
from pathlib import Path

from .tools import NVTX, PROFILE, RECORD, Bench, Command, Cost, print_table, probe

MILLION = 1_000_000
READERS: dict[str, Command] = {
    "`report`": [NVTX, "report", "run.nvtx"],
    **{
        f"`report {flag} {value}`": [NVTX, "report", "run.nvtx", flag, value]
        for flag, value in (
            ("--kind", "calls"),
            ("--kind", "slowest"),
            ("--kind", "ranks"),
            ("--group-by", "payload"),
        )
    },
    **{
        f"`export --to {name}`": [NVTX, "export", "run.nvtx", "--to", name, "-o", "out"]
        for name in ("perfetto", "chrome", "ndjson", "folded")
    },
    "`view`": [NVTX, "view", "run.nvtx", "-o", "out"],
}


def megabytes(cost: Cost) -> str:
    return f"{cost.peak_bytes / MILLION:.0f}"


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


def costs_of(bench: Bench, shape: str, ranges: int, rounds: int) -> list[Cost]:
    """`record`, then each reader."""
    costs = bench.least([[*RECORD, probe("workload"), shape, ranges], *READERS.values()], rounds)
    bench.expect_ranges("run.nvtx", ranges)
    return costs


def growth(bench: Bench) -> None:
    names = ["`record`", *READERS]
    small, large = costs_of(bench, "mixed", MILLION, 5), costs_of(bench, "mixed", 10 * MILLION, 3)
    rows = [
        [name, f"{one.seconds * 1000:.0f}", f"{ten.seconds * 100:.0f}", megabytes(one), megabytes(ten)]
        for name, one, ten in zip(names, small, large)
    ]
    header = ["", "ns per range at 1 million", "at 10 million", "Peak MB at 1 million", "at 10 million"]
    print_table("Growth", header, rows)

    shapes = [("deep", 100_000), ("names", MILLION)]
    columns = [costs_of(bench, shape, ranges, 1) for shape, ranges in shapes]
    rows = [[name, *(f"{cost.seconds:.2f}" for cost in costs)] for name, *costs in zip(names, *columns)]
    print_table("Odd shapes, in seconds", ["", "100,000 deep", "A million names"], rows)
