"""Scales 100 values, and as many more as the argument says. Then keeps some pointers as ints."""

import sys

import numpy as np
from library import build_and_load

kernels = build_and_load()
values = np.arange(100, dtype=np.float32)
kernels.scale(values.ctypes.data, 100, 100 + int(sys.argv[1]), 2.0)
print("sum", int(values.sum()))
held = [kernels.allocate(64) for _ in range(20)]
