"""SwiGLU as the PyTorch operator course::swiglu, on the kernels of swiglu.cu."""

import math
from typing import Any

import torch
from torch import Tensor

import bridge

library = bridge.load("swiglu")

# The values of DType in swiglu.hpp.
DTYPES = {torch.float32: 0, torch.float64: 1, torch.bfloat16: 2}


def check_arguments(gate: Tensor, up: Tensor) -> None:
    if gate.dim() == 0 or gate.shape != up.shape:
        raise ValueError(f"swiglu needs two arrays of one shape, not {gate.shape} and {up.shape}")
    if gate.dtype not in DTYPES or gate.dtype != up.dtype:
        raise ValueError(f"swiglu has no kernel for {gate.dtype} and {up.dtype}")


def as_rows(tensor: Tensor) -> Tensor:
    """A matrix whose rows may lie anywhere, but are each contiguous. It copies only if it must."""
    matrix = tensor.reshape(math.prod(tensor.shape[:-1]), tensor.shape[-1])
    return matrix if matrix.stride(1) == 1 else matrix.contiguous()


@torch.library.custom_op("course::swiglu", mutates_args=())
def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    check_arguments(gate, up)
    out = gate.new_empty(gate.shape)
    gate, up = as_rows(gate), as_rows(up)
    numbers = [*gate.shape, gate.stride(0), up.stride(0), DTYPES[gate.dtype]]
    bridge.launch(library.swiglu_forward, [gate, up], [out], numbers)
    return out


@swiglu.register_fake
def swiglu_fake(gate: Tensor, up: Tensor) -> Tensor:
    check_arguments(gate, up)
    return gate.new_empty(gate.shape)


@torch.library.custom_op("course::swiglu_backward", mutates_args=())
def swiglu_backward(grad: Tensor, gate: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
    grad_gate, grad_up = gate.new_empty(gate.shape), gate.new_empty(gate.shape)
    gate, up = as_rows(gate), as_rows(up)
    numbers = [*gate.shape, gate.stride(0), up.stride(0), DTYPES[gate.dtype]]
    inputs = [grad.contiguous(), gate, up]
    bridge.launch(library.swiglu_backward, inputs, [grad_gate, grad_up], numbers)
    return grad_gate, grad_up


@swiglu_backward.register_fake
def swiglu_backward_fake(grad: Tensor, gate: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
    return gate.new_empty(gate.shape), gate.new_empty(gate.shape)


def save_inputs(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
    grad_gate, grad_up = swiglu_backward(grad, *ctx.saved_tensors)
    return grad_gate, grad_up


swiglu.register_autograd(backward, setup_context=save_inputs)
