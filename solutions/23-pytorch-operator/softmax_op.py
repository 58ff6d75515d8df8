"""Your softmax from lesson 20 as the PyTorch operator course::softmax."""

from typing import Any

import torch
from torch import Tensor

import bridge

library = bridge.load("earlier")


@torch.library.custom_op("course::softmax", mutates_args=())
def softmax(scores: Tensor) -> Tensor:
    if scores.dtype != torch.float32:
        raise ValueError(f"softmax has no kernel for {scores.dtype}")
    out = scores.new_empty(scores.shape)
    rows, cols = scores.shape[:-1].numel(), scores.shape[-1]
    bridge.launch(library.softmax_rows, [scores.contiguous()], [out], [rows, cols])
    return out


@softmax.register_fake
def softmax_fake(scores: Tensor) -> Tensor:
    return scores.new_empty(scores.shape)


def save_output(ctx: Any, inputs: tuple[Tensor], output: Tensor) -> None:
    ctx.save_for_backward(output)


def backward(ctx: Any, grad: Tensor) -> Tensor:
    (out,) = ctx.saved_tensors
    return out * (grad - (grad * out).sum(dim=-1, keepdim=True))


softmax.register_autograd(backward, setup_context=save_output)
