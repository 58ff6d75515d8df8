"""SwiGLU as the PyTorch operator course::swiglu, on the kernels of swiglu.cu."""

import math
from typing import Any

import torch
from torch import Tensor

import bridge

library = bridge.load("swiglu")

# The values of DType in swiglu.hpp.
DTYPES = {torch.float32: 0, torch.float64: 1, torch.bfloat16: 2}


@torch.library.custom_op("course::swiglu", mutates_args=())
def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    # TODO: step 2. Refuse what the kernel cannot take, make the output, and launch swiglu_forward.
    raise NotImplementedError("swiglu has no body yet")


# TODO: step 2. Register a fake swiglu, which only makes an output of the right shape.


# TODO: step 3. Make an operator of swiglu_backward too, and register swiglu's gradient with it.
