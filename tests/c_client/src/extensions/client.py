"""Structured payloads and counters, as Python's nvtx sends them."""

import numpy as np
import nvtx

domain = nvtx.get_domain("python")

batch = np.dtype([("epoch", "i4"), ("loss", "f2"), ("split", "U5"), ("shape", "u2", (2,))])
with nvtx.annotate("step", domain="python", payload=np.array((3, 0.5, "train", (8, 16)), batch)):
    nvtx.mark("list", domain="python", payload=[1.5, 2.5])
    nvtx.mark("rows", domain="python", payload=np.array([(1, 2)], [("x", "u1"), ("y", "i8")]))

queued = domain.get_counter("queued", int, semantics=nvtx.CounterSemantics(unit="jobs"))
earlier = domain.get_timestamp()
queued.sample(7)
queued.batch_submit([5], [earlier])
memory = domain.get_counter("memory", np.dtype([("used", "u8"), ("share", "f4")]))
memory.sample((4096, 0.25))
