"""Builds the programs, and runs and times them in a scratch folder."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

PEERS = Path(__file__).resolve().parent.parent
CHECKOUT = PEERS.parent
NVTX = CHECKOUT / "target/release/nvtx"
RECORD: list[str | Path] = [NVTX, "record", "--force", "-o", "run.nvtx", "--"]
PROFILE = ["nsys", "profile", "--trace=nvtx", "--sample=none", "--cpuctxsw=none", "--resolve-symbols=false",
           "--force-overwrite=true", "--output=run", "--export=sqlite"]  # fmt: skip

MILLION = 1_000_000

Command = Sequence[str | int | Path]


def probe(name: str) -> Path:
    return PEERS / "target/release" / name


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def megabytes(cost: Cost) -> str:
    return f"{cost.peak_bytes / MILLION:.0f}"


class Bench:
    """A scratch folder under `target`, so on a real disk, and the way to run a command in it."""

    def __enter__(self) -> Self:
        # A probe's subjects must not depend on who runs it.
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("NVTX_") and name not in ("CARGO_TARGET_DIR", "RUSTFLAGS")
        }
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self.environment["TRACY_PORT"] = str(unused.getsockname()[1])
        for folder, package in ((CHECKOUT, "nvtx-cli"), (PEERS, "peers")):
            build = ["cargo", "build", "--quiet", "--release", "--package", package]
            subprocess.run(build, cwd=folder, env=self.environment, check=True)
        self._scratch = tempfile.TemporaryDirectory(dir=CHECKOUT / "target")
        self.folder = Path(self._scratch.name)
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def run(self, command: Command) -> str:
        words = [str(word) for word in command]
        done = subprocess.run(
            words, check=False, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} ended with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def cost(self, command: Command) -> Cost:
        """The time and peak memory of one run. GNU time keeps Python's own memory out of it."""
        os.sync()
        began = time.perf_counter()
        self.run(["/usr/bin/time", "--format=%M", "--output=peak", *command])
        seconds = time.perf_counter() - began
        return Cost(seconds, 1024 * int((self.folder / "peak").read_text()))

    def least(self, commands: Sequence[Command], rounds: int) -> list[Cost]:
        """Each command's fastest run, of rounds in which they take turns."""
        costs = [[self.cost(command) for command in commands] for _ in range(rounds)]
        return [min(runs, key=lambda cost: cost.seconds) for runs in zip(*costs)]

    def rows(self, trace: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = json.loads(self.run([NVTX, "report", trace, "--format=json"]))["ranges"]
        return rows

    def expect_ranges(self, trace: str, expected: int) -> None:
        kept = sum(row["count"] for row in self.rows(trace))
        if kept != expected:
            sys.exit(f"{trace} holds {kept} ranges of {expected}")


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
