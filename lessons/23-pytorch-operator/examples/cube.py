"""x cubed as a PyTorch operator. The arguments, if any, are the architectures to embed."""

import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

sys.path.append(str(Path(__file__).resolve().parents[1]))
import bridge

library = bridge.load("examples/cube", sys.argv[1:] or ["compute_75"])


@torch.library.custom_op("course::cube", mutates_args=())
def cube(x: Tensor) -> Tensor:
    if x.dtype != torch.float32:
        raise ValueError(f"cube has no kernel for {x.dtype}")
    out = x.new_empty(x.shape)
    bridge.launch(library.cube, [x.contiguous()], [out], [x.numel()])
    return out


@cube.register_fake
def cube_fake(x: Tensor) -> Tensor:
    return x.new_empty(x.shape)


def save_input(ctx: Any, inputs: tuple[Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def backward(ctx: Any, grad: Tensor) -> Tensor:
    (x,) = ctx.saved_tensors
    return grad * 3 * x * x


cube.register_autograd(backward, setup_context=save_input)

x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
y = cube(x)
y.sum().backward()
print("values", y.tolist(), "gradient", x.grad.tolist())
print(set(torch.library.opcheck(cube, (x,)).values()))
