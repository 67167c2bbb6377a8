"""How the command's time and memory grow with ranges, and with ranks."""

import shutil
from pathlib import Path

from .tools import (
    MILLION,
    NVTX,
    RECORD,
    Bench,
    Command,
    Cost,
    megabytes,
    print_table,
    probe,
)

KINDS = ("calls", "threads", "slowest", "marks", "counters", "ranks")
READERS: dict[str, Command] = {
    "`report`": [NVTX, "report", "run.nvtx"],
    "`report --group-by`": [NVTX, "report", "run.nvtx", "--group-by", "payload"],
    **{f"`report --kind {kind}`": [NVTX, "report", "run.nvtx", "--kind", kind] for kind in KINDS},
    "`diff`": [NVTX, "diff", "run.nvtx", "run.nvtx"],
    **{
        f"`export --to {name}`": [NVTX, "export", "run.nvtx", "--to", name, "-o", f"out.{name}"]
        for name in ("perfetto", "chrome", "ndjson", "folded", "parquet")
    },
    "`view`": [NVTX, "view", "run.nvtx", "-o", "out.html"],
}
SHAPES = {"mixed": "Nested ranges", "tasks": "Calls with tasks", "chain": "A chain of tasks"}
SMALL = 100_000
RANKS = 1000


def remove_outputs(bench: Bench) -> None:
    for path in bench.folder.glob("out.*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def costs_of(bench: Bench, shape: str, ranges: int, rounds: int) -> list[Cost]:
    """`record`, then each reader."""
    costs = bench.least([[*RECORD, probe("workload"), shape, ranges], *READERS.values()], rounds)
    bench.expect_ranges("run.nvtx", ranges)
    remove_outputs(bench)
    return costs


def growth(bench: Bench) -> None:
    rows = [[name] for name in ("`record`", *READERS)]
    for shape in SHAPES:
        small, large = costs_of(bench, shape, SMALL, 3), costs_of(bench, shape, 10 * SMALL, 2)
        for row, one, ten in zip(rows, small, large):
            row.append(f"{ten.seconds:.2f} s, {megabytes(ten)} MB, {ten.seconds / one.seconds:.0f}×")
    print_table("A million ranges, and their time over that of a tenth", ["", *SHAPES.values()], rows)


def size_of(folder: Path) -> str:
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    return f"{size / MILLION:,.1f} MB"


def job(bench: Bench, ranks: int, ranges: int) -> list[str]:
    """A column of `scale`."""
    (bench.folder / "job").mkdir()
    for rank in range(ranks):
        record: Command = [NVTX, "record", "-o", f"job/{rank}.nvtx", "--"]
        bench.run(["env", f"RANK={rank}", *record, probe("workload"), "mixed", ranges])
    bench.expect_ranges("job", ranks * ranges)
    commands: list[Command] = [
        [NVTX, "report", "job"],
        [NVTX, "diff", "job", "job"],
        [NVTX, "export", "job", "--to", "parquet", "-o", "out.parquet"],
    ]
    cells = [f"{cost.seconds:.2f} s, {megabytes(cost)} MB" for cost in map(bench.cost, commands)]
    cells += [size_of(bench.folder / name) for name in ("job", "out.parquet")]
    shutil.rmtree(bench.folder / "job")
    remove_outputs(bench)
    return cells


def scale(bench: Bench) -> None:
    jobs = {
        "One file of 100 million ranges": (1, 100 * MILLION),
        f"{RANKS:,} ranks of 10,000": (RANKS, 10_000),
        f"{RANKS:,} ranks of 20": (RANKS, 20),
    }
    names = ["`report`", "`diff` with itself", "`export --to parquet`", "The recordings", "The tables"]
    columns = [job(bench, *size) for size in jobs.values()]
    print_table("Long runs and many ranks", ["", *jobs], list(zip(names, *columns)))
