"""What one range costs the thread that emits it."""

import json
import os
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
    bench.expect_ranges("run.nvtx" if tool is RECORD else "run.sqlite", calls * rounds * ranges_per_call)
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
        ("A job, no tool", ["bare_job", "task"]),
        ("A future, no tool", ["bare_future", "async_range", "future_task"]),
    ):
        show(title, measure(bench, "injected", 1_000_000, 100, subjects), subjects[0])
    layers: Figures = {}
    for layer in ("empty_layer", "our_layer", "nvtx_2_layer"):
        layers |= measure(bench, "layers", 200_000, 20, [layer])
    show("A span, no tool", layers, "our_layer")
    return figures


def recorded(bench: Bench) -> Figures:
    peers = ["tracy", "tracy_with_value_and_text", "fastrace", "fastrace_with_properties", "puffin"]
    subjects = [FLOOR, *OURS, "task", *peers, "tracing_chrome"]
    figures = measure(bench, "recorded", 200_000, 10, subjects)
    show("Recorded in the process", figures, FLOOR)
    in_file: Figures = {}
    # A run each, so that the file stays small and the kernel does not begin to write it out.
    for subject in (*OURS, "task"):
        in_file |= under(bench, RECORD, 500_000, 8, [FLOOR, subject])
    show("Recorded by `nvtx record`", in_file, FLOOR)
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


def nsight(bench: Bench) -> None:
    subjects = ["bare", "range", "c_registered", "c_by_name", "range_with_fields", "c_with_fields"]
    theirs = under(bench, PROFILE, 50_000, 8, subjects)
    ours = under(bench, RECORD, 500_000, 8, subjects)
    rows = []
    for name in subjects[1:]:
        nsight_ns, record_ns = theirs[name] - theirs["bare"], ours[name] - ours["bare"]
        rows.append([LABELS[name], f"{nsight_ns:.1f}", f"{record_ns:.1f}", f"{record_ns / nsight_ns:.3f}"])
    print_table("Overhead per range", ["", "Nsight Systems, ns", "`nvtx record`, ns", "Ratio"], rows)
