"""What the annotations cost a whole program."""

import json
import os
import sys
from pathlib import Path

from .ranges import measure
from .tools import PEERS, PROFILE, RECORD, Bench, Command, print_table, probe

TASKS, ROUNDS = 20_000, 10
TOOLS: dict[str, tuple[Command, str | None]] = {
    "No tool": ((), None),
    "`nvtx record`": (RECORD, "run.nvtx"),
    "Nsight Systems": (PROFILE, "run.sqlite"),
}


def own_dependencies(bench: Bench) -> list[Path]:
    """The sources that cargo has fetched for this benchmark, which its lock file fixes."""
    metadata = bench.run(["cargo", "metadata", "--format-version=1", "--manifest-path", PEERS / "Cargo.toml"])
    return [Path(package["manifest_path"]).parent for package in json.loads(metadata)["packages"] if package["source"]]


def indexer(bench: Bench, corpus: Path | None) -> None:
    folders = [corpus.resolve()] if corpus else own_dependencies(bench)
    bench.environment["CORPUS"] = os.pathsep.join(map(str, folders))
    size = bench.run([probe("indexer"), 1, 1, "bare"]).splitlines()[0]
    rows = []
    for name, (tool, trace) in TOOLS.items():
        bare, annotated = measure(bench, "indexer", TASKS, ROUNDS, ["bare", "annotated"], tool).values()
        if trace and [row["count"] for row in bench.rows(trace) if row["name"] == "task"] != [TASKS * ROUNDS]:
            sys.exit(f"{trace} does not hold every task")
        times = [f"{ns * TASKS / 1e6:.1f}" for ns in (bare, annotated)]
        rows.append([name, *times, f"{annotated / bare:.3f}"])
    print_table(f"{TASKS:,} tasks from {size}", ["", "Bare, ms", "Annotated, ms", "Ratio"], rows)
