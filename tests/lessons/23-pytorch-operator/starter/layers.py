"""Your layer norm and attention as operators, for train.py. You need not edit this file.

These have no fakes, and norm_backward launches a kernel itself, so torch.compile cannot trace
them. For your own operators, follow examples/cube.py.
"""

from typing import Any

import torch
from torch import Tensor

import bridge
from softmax_op import library, softmax

EPSILON = 1e-5


@torch.library.custom_op("course::norm_forward", mutates_args=())
def norm_forward(x: Tensor, residual: Tensor, gamma: Tensor, beta: Tensor) -> list[Tensor]:
    """Gives y, and what the backward pass needs. All four arguments are bf16."""
    cols = x.shape[-1]
    h, y = x.new_empty(x.shape), x.new_empty(x.shape)
    mean, rstd = (x.new_empty(x.shape[:-1], dtype=torch.float32) for _ in range(2))
    inputs = [tensor.contiguous() for tensor in (x, residual, gamma, beta)]
    bridge.launch(library.norm_forward, inputs, [h, y, mean, rstd], [mean.numel(), cols, EPSILON])
    return [y, h, mean, rstd]


def save_norm(ctx: Any, inputs: tuple[Tensor, ...], output: list[Tensor]) -> None:
    _, h, mean, rstd = output
    ctx.save_for_backward(h, inputs[2], mean, rstd)


def norm_backward(ctx: Any, grads: list[Tensor]) -> tuple[Tensor, ...]:
    h, gamma, mean, rstd = ctx.saved_tensors
    dh = torch.empty_like(h)
    dgamma, dbeta = (h.new_empty(gamma.shape, dtype=torch.float32) for _ in range(2))
    inputs = [grads[0].contiguous(), h, gamma, mean, rstd]
    bridge.launch(library.norm_backward, inputs, [dh, dgamma, dbeta], [mean.numel(), len(gamma)])
    return dh, dh, dgamma.bfloat16(), dbeta.bfloat16()


norm_forward.register_autograd(norm_backward, setup_context=save_norm)


def add_and_norm(x: Tensor, residual: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    return norm_forward(x, residual, gamma, beta)[0]


@torch.library.custom_op("course::attention", mutates_args=())
def attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Causal attention on halves of the shape (heads, tokens, 64)."""
    out = q.new_empty(q.shape)
    inputs = [tensor.contiguous() for tensor in (q, k, v)]
    bridge.launch(library.causal_attention, inputs, [out], q.shape[:2])
    return out


def save_attention(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def attention_backward(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
    """Lesson 22 has no backward kernel, so this computes the weights again, with your softmax."""
    q, k, v = (tensor.float().requires_grad_() for tensor in ctx.saved_tensors)
    with torch.enable_grad():
        future = torch.ones(q.shape[1], q.shape[1], dtype=torch.bool, device=q.device).triu(1)
        out = softmax((q @ k.mT / 8).masked_fill(future, -torch.inf)) @ v
    return tuple(each.half() for each in torch.autograd.grad(out, (q, k, v), grad.float()))


attention.register_autograd(attention_backward, setup_context=save_attention)
