"""Trains a tiny transformer twice, on your kernels and on PyTorch's, and prints both losses."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

import layers
from softmax_op import softmax
from swiglu_op import swiglu

SYMBOLS, SEQUENCES, TOKENS, WIDTH, STEPS = 16, 4, 24, 64, 8


class Kernels(NamedTuple):
    softmax: Callable[[Tensor], Tensor]
    add_and_norm: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
    attention: Callable[[Tensor, Tensor, Tensor], Tensor]
    swiglu: Callable[[Tensor, Tensor], Tensor]


YOURS = Kernels(softmax, layers.add_and_norm, layers.attention, swiglu)
PYTORCH = Kernels(
    lambda scores: torch.softmax(scores, dim=-1),
    lambda x, residual, gamma, beta: functional.layer_norm(
        (x + residual).float(), [WIDTH], gamma.float(), beta.float(), layers.EPSILON
    ).bfloat16(),
    lambda q, k, v: functional.scaled_dot_product_attention(q, k, v, is_causal=True),
    lambda gate, up: functional.silu(gate) * up,
)


def predict(kernels: Kernels, weights: dict[str, Tensor], text: Tensor) -> Tensor:
    """For each token, how likely each symbol is to come next."""

    def add_and_norm(x: Tensor, residual: Tensor, name: str) -> Tensor:
        gamma, beta = weights[name]
        arguments = (tensor.bfloat16() for tensor in (x, residual, 1 + gamma, beta))
        return kernels.add_and_norm(*arguments).float()

    x = 4 * (weights["symbol"][text] + weights["position"])
    q, k, v = (x @ weights["qkv"]).half().chunk(3, dim=-1)
    x = add_and_norm(kernels.attention(q, k, v).float(), x, "first norm")
    gate, up = (x @ weights["gate and up"]).chunk(2, dim=-1)
    x = add_and_norm(kernels.swiglu(gate, up) @ weights["down"], x, "second norm")
    return kernels.softmax(x @ weights["output"])


def train(kernels: Kernels, device: str = "cpu", seed: int = 1) -> list[float]:
    """Learns to count in steps of three, and gives the loss before each update."""
    torch.manual_seed(seed)
    shapes = {
        "symbol": (SYMBOLS, WIDTH),
        "position": (TOKENS, WIDTH),
        "qkv": (WIDTH, 3 * WIDTH),
        "first norm": (2, WIDTH),
        "gate and up": (WIDTH, 4 * WIDTH),
        "down": (2 * WIDTH, WIDTH),
        "second norm": (2, WIDTH),
        "output": (WIDTH, SYMBOLS),
    }
    weights = {
        name: (torch.randn(shape) / 8).to(device).requires_grad_() for name, shape in shapes.items()
    }
    starts = torch.randint(SYMBOLS, (SEQUENCES, 1))
    text = ((starts + 3 * torch.arange(TOKENS + 1)) % SYMBOLS).to(device)
    losses = []
    for _ in range(STEPS):
        likelihoods = predict(kernels, weights, text[:, :-1])
        loss = -likelihoods.gather(-1, text[:, 1:, None]).log().mean()
        losses.append(loss.item())
        gradients = torch.autograd.grad(loss, list(weights.values()))
        with torch.no_grad():
            for weight, gradient in zip(weights.values(), gradients, strict=True):
                weight -= 0.1 * gradient
    return losses


if __name__ == "__main__":
    where = "cuda" if torch.version.cuda and torch.cuda.is_available() else "cpu"
    print("step   yours  PyTorch")
    for step, pair in enumerate(zip(train(YOURS, where), train(PYTORCH, where), strict=True)):
        print(f"{step:4} {pair[0]:7.3f} {pair[1]:8.3f}")
