"""Ranges and marks of each kind that PyPI's nvtx has, on two threads."""

import threading

import nvtx


@nvtx.annotate("work", color="red", domain="py", category="compute")
def work(step: int) -> None:
    with nvtx.annotate("étape", payload=step):
        nvtx.mark("tick", domain="py", payload=0.5)


whole = nvtx.start_range("whole", color="blue")
worker = threading.Thread(target=lambda: [work(step) for step in range(20)])
worker.start()
worker.join()
work(99)
nvtx.end_range(whole)
