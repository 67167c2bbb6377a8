"""What one range costs the thread that emits it."""

import json
import os
import sys
from collections.abc import Sequence

from .tools import PROFILE, RECORD, Bench, Command, print_table, probe

Figures = dict[str, float]

LABELS = {
    "bare": "The bare function",
    "two_counter_reads": "Two reads of the CPU's counter",
    "range": "`#[nvtx_range]`",
    "range_with_payload": "with a payload",
    "call": "with a payload and `color = auto`",
    "interpolated": "with an interpolated name",
    "range_with_fields": "with three numeric fields",
    "counter_sample": "`nvtx_counter!`",
    "c_with_fields": "NVTX from C, three numbers in a payload",
    "tracy_with_value_and_text": "tracy-client, with a value and text",
    "fastrace_with_properties": "fastrace, with three properties",
    "bare_job": "A bare job",
    "task": "`nvtx_task!`",
    "tracing_job": "a `tracing` span, carried into the job",
    "fastrace_job": "a fastrace span, carried into the job",
    "bare_future": "A bare future",
    "async_range": "`#[nvtx_range]` on the `async fn`",
    "future_task": "`nvtx_task!` on the future",
    "c_registered": "NVTX from C, registered name",
    "c_by_name": "NVTX from C, by name",
    "nvtx_1": "`nvtx` 1.3",
    "nvtx_2": "`nvtx` 2.0, registered name",
    "tracing": "`tracing`, no subscriber",
    "puffin": "puffin",
    "fastrace": "fastrace",
    "tracy": "tracy-client",
    "tracing_chrome": "tracing-chrome",
    "empty_layer": "`tracing`'s registry alone",
    "our_layer": "with `NvtxLayer`",
    "nvtx_2_layer": "with `nvtx` 2.0's layer",
}
OURS = ["range", "range_with_payload", "call", "range_with_fields", "counter_sample"]
JOBS = ["task", "tracing_job", "fastrace_job"]
FLOOR = "two_counter_reads"


def measure(
    bench: Bench, program: str, calls: int, rounds: int, subjects: Sequence[str], tool: Command = ()
) -> Figures:
    os.sync()
    output = bench.run([*tool, probe(program), calls, rounds, *subjects])
    figures: Figures = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    return {subject: figures[subject] for subject in subjects}


def under(bench: Bench, tool: Command, calls: int, rounds: int, subjects: Sequence[str]) -> Figures:
    """Measures under a tool that writes a file, and counts the ranges in that."""
    # A virtual machine takes longer over memory that it has not used lately, so there are several runs.
    runs = [measure(bench, "injected", calls, rounds, subjects, tool) for _ in range(3)]
    ranges_per_call = sum({"bare": 0, FLOOR: 0, "counter_sample": 0, "two_threads": 2}.get(name, 1) for name in subjects)
    bench.expect_ranges("run.sqlite" if tool is PROFILE else "run.nvtx", calls * rounds * ranges_per_call)
    return {subject: min(run[subject] for run in runs) for subject in subjects}


def show(title: str, figures: Figures, base: str) -> None:
    rows = [[LABELS[name], f"{ns:.2f}" if ns < 10 else f"{ns:.1f}", f"{ns / figures[base]:.2f}"]
            for name, ns in figures.items()]  # fmt: skip
    print_table(title, ["", "ns", "Ratio"], rows)


def idle(bench: Bench) -> Figures:
    peers = ["c_registered", "tracing", "puffin", "fastrace", "nvtx_1", "nvtx_2"]
    figures = measure(bench, "injected", 1_000_000, 100, ["bare", *OURS, "interpolated", *peers])
    show("A range, no tool", figures, "bare")
    for title, subjects in (
        ("A job, no tool", ["bare_job", *JOBS]),
        ("A future, no tool", ["bare_future", "async_range", "future_task"]),
    ):
        show(title, measure(bench, "injected", 1_000_000, 100, subjects), subjects[0])
    layers: Figures = {}
    for layer in ("empty_layer", "our_layer", "nvtx_2_layer"):
        layers |= measure(bench, "layers", 200_000, 20, [layer])
    show("A span, no tool", layers, "our_layer")
    return figures


def by_record(bench: Bench, tool: Command) -> Figures:
    """A round outlasts a time slice. Each subject has a run, so that the kernel does not begin to write the file."""
    figures: Figures = {}
    for subject in (*OURS, "task"):
        of_run = under(bench, tool, 500_000, 4, [FLOOR, subject])
        figures |= {name: min(ns, figures.get(name, ns)) for name, ns in of_run.items()}
    return figures


def recorded(bench: Bench) -> Figures:
    peers = ["tracy", "tracy_with_value_and_text", "fastrace", "fastrace_with_properties", "puffin"]
    figures = measure(bench, "recorded", 100_000, 15, [FLOOR, *OURS, *peers, "tracing_chrome", *JOBS])
    show("Recorded in the process", figures, FLOOR)
    own, other = sorted(os.sched_getaffinity(0))[:2]
    apart: Command = ["taskset", "--cpu-list", other, *RECORD, "taskset", "--cpu-list", own]
    together: Command = ["taskset", "--cpu-list", own, *RECORD]
    in_file, shared = (by_record(bench, tool) for tool in (apart, together))
    rows = [[LABELS[name], f"{ns:.1f}", f"{ns / in_file[FLOOR]:.2f}", f"{shared[name]:.1f}"]
            for name, ns in in_file.items()]  # fmt: skip
    ring: Command = [word for own in apart for word in (["--keep-last=8M", own] if own == "--" else [own])]
    ns = min(measure(bench, "injected", 500_000, 4, ["range"], ring)["range"] for _ in range(3))
    if not 100_000 < sum(row["count"] for row in bench.rows("run.nvtx")) < 500_000:
        sys.exit("the ring did not keep just the last ranges")
    rows.append(["`#[nvtx_range]`, with `--keep-last`", f"{ns:.1f}", f"{ns / in_file[FLOOR]:.2f}", ""])
    print_table("Recorded by `nvtx record`", ["", "ns", "Ratio", "With the writer on the same core, ns"], rows)
    two_threads(bench)
    return figures | {"range_in_file": in_file["range"]}


def two_threads(bench: Bench) -> None:
    subjects = [FLOOR, "two_threads_floor", "range", "two_threads"]
    floor, floors, one, two = measure(bench, "recorded", 500_000, 10, subjects).values()
    one_in_file, two_in_file = under(bench, RECORD, 500_000, 12, subjects[2:]).values()
    pairs = {
        LABELS[FLOOR]: (floor, floors),
        "A range, in the process": (one, two),
        "A range, by `nvtx record`": (one_in_file, two_in_file),
    }
    rows = [[name, f"{one:.1f}", f"{two:.1f}", f"{two / one:.2f}"] for name, (one, two) in pairs.items()]
    print_table("Two threads at once", ["", "One thread, ns", "Each of two, ns", "Ratio"], rows)


def pauses(bench: Bench) -> None:
    calls = 2_000_000
    rows = []
    for subject, where, tool in (
        (FLOOR, "", []),
        ("range", ", in the process", []),
        ("task", ", in the process", []),
        ("range", ", by `nvtx record`", RECORD),
        ("task", ", by `nvtx record`", RECORD),
    ):
        runs: list[Figures] = [json.loads(bench.run([*tool, probe("pauses"), calls, subject])) for _ in range(3)]
        if tool:
            bench.expect_ranges("run.nvtx", calls + 1)
        shares = {share: min(run[share] for run in runs) for share in runs[0]}
        rows.append([LABELS[subject] + where, *(f"{ns / 1000:.1f}" for ns in shares.values())])
    print_table("Calls that return within so many µs", ["", *shares], rows)


def nsight(bench: Bench) -> None:
    subjects = ["bare", "c_registered", "c_by_name", "c_with_fields", "range", "call", "range_with_fields", "task"]
    theirs = under(bench, PROFILE, 20_000, 6, subjects)
    ours = under(bench, RECORD, 100_000, 10, subjects)
    rows = []
    for name in subjects[1:]:
        nsight_ns, record_ns = theirs[name] - theirs["bare"], ours[name] - ours["bare"]
        to_c = nsight_ns / (theirs["c_registered"] - theirs["bare"])
        rows.append([LABELS[name], f"{nsight_ns:.0f}", f"{to_c:.2f}", f"{record_ns:.1f}"])
    print_table("Overhead per range", ["", "Nsight Systems, ns", "Ratio", "`nvtx record`, ns"], rows)
