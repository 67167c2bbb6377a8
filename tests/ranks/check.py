"""Checks what the command makes of `job.py`, run in the current folder."""

import json
import subprocess
import sys

NVTX = sys.argv[1]


def nvtx(*args):
    return subprocess.run([NVTX, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def ranks(*args):
    rows = json.loads(nvtx("report", "--kind", "ranks", "--format", "json", *args))["ranks"]
    return {row["name"]: row for row in rows}


def check_barrier(row):
    assert (row["ranks"], row["count"], row["last_rank"]) == (3, 30, 1), row
    # Two ranks wait 180 ms, ten times.
    assert 3.0e9 < row["lost_ns"] < 4.5e9, row


recorded = ranks("job.nvtx")
assert recorded["compute"]["slowest_rank"] == 1 and recorded["compute"]["last_rank"] is None
check_barrier(recorded["barrier"])
check_barrier(ranks("torch")["torch barrier"])
check_barrier(ranks("torch", "--align-on", "torch barrier")["torch barrier"])

# The recording and PyTorch's traces agree on when the barriers began.
events = json.loads(nvtx("export", "--to", "chrome", "job.nvtx", "torch"))["traceEvents"]
ours, theirs = (
    sorted(event["ts"] for event in events if event["name"] == name and event["ph"] == "X")
    for name in ("barrier", "torch barrier")
)
gaps = sorted(abs(a - b) for a, b in zip(ours, theirs, strict=True))
print(f"median gap between the two recordings of a barrier: {gaps[15]:.0f} us")
assert gaps[15] < 2000, gaps
