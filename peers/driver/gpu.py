"""GPU time for each range, on a real export that is repeated until it is large."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from .tools import MILLION, NVTX, Bench, Command, megabytes, print_table

KERNELS = "CUPTI_ACTIVITY_KIND_KERNEL"
TABLES = {"NVTX_EVENTS", KERNELS, *(f"CUPTI_ACTIVITY_KIND_{kind}" for kind in ("RUNTIME", "MEMCPY", "MEMSET"))}


def repeat(export: Path, copy: Path, kernels: int) -> int:
    """Writes `export` over and over, each time later and with other ids. Returns how many kernels that makes."""
    shutil.copyfile(export, copy)
    with closing(sqlite3.connect(copy)) as database, database:

        def one(query: str) -> int:
            return int(database.execute(query).fetchone()[0] or 0)

        tables = TABLES & {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        period = 1 + max(one(f"SELECT max(end) FROM {table}") for table in tables)
        ids = 1 + one("SELECT max(correlationId) FROM CUPTI_ACTIVITY_KIND_RUNTIME")
        steps = {"start": period, "end": period, "correlationId": ids}
        rounds = -(-kernels // one(f"SELECT count(*) FROM {KERNELS}"))
        for table in tables:
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            cells = ", ".join(f"`{name}` + :round * {steps[name]}" if name in steps else name for name in names)
            rows = f"rowid <= {one(f'SELECT max(rowid) FROM {table}')} AND end IS NOT NULL"
            insert = f"INSERT INTO {table} SELECT {cells} FROM {table} WHERE {rows}"
            database.executemany(insert, ({"round": number} for number in range(1, rounds)))
        database.execute("UPDATE ANALYSIS_DETAILS SET duration = duration + ?1, stopTime = stopTime + ?1", [period * rounds])
        return one(f"SELECT count(*) FROM {KERNELS}")


def report(bench: Bench, export: Path) -> None:
    commands: dict[str, Command] = {
        "`nsys stats -r nvtx_gpu_proj_sum`": ["nsys", "stats", "-r", "nvtx_gpu_proj_sum", "run.sqlite"],
        "`nvtx report --kind nvtx_gpu_proj_sum`": [NVTX, "report", "run.sqlite", "--kind", "nvtx_gpu_proj_sum"],
        "`nvtx report`": [NVTX, "report", "run.sqlite"],
    }
    for wanted in (MILLION // 10, MILLION):
        kernels = repeat(export, bench.folder / "run.sqlite", wanted)
        costs = bench.least(list(commands.values()), rounds=2)
        rows = [
            [name, f"{cost.seconds:.3f}", megabytes(cost), f"{costs[0].seconds / cost.seconds:.1f}×"]
            for name, cost in zip(commands, costs)
        ]
        print_table(f"GPU time of {kernels:,} kernels", ["", "Seconds", "Peak MB", "Speed"], rows)
