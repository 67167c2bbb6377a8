"""A torchrun job on CPUs, in which rank 1 is slow. Each rank also writes PyTorch's own trace."""

import time

import nvtx
import torch
import torch.distributed as dist

dist.init_process_group("gloo")
rank = dist.get_rank()
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
    dist.barrier()
    for _ in range(10):
        with nvtx.annotate("compute"):
            time.sleep(0.2 if rank == 1 else 0.02)
        with nvtx.annotate("barrier"), torch.profiler.record_function("torch barrier"):
            dist.barrier()
profile.export_chrome_trace(f"torch/{rank}.json")
dist.destroy_process_group()
