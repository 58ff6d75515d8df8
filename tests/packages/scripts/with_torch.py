"""Holds the kernel to PyTorch's result on the CPU."""

import torch
from library import build_and_load

values = torch.randn(1000)
expected = values * 3
build_and_load().scale(values.data_ptr(), 1000, 1000, 3.0)
print("equal", torch.equal(values, expected))
