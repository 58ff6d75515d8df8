"""What the checks ask of PyTorch. `trials.py NAME SEED DEVICE` runs in a copy of the answer.

A trial that fails writes its reason to failure.txt. One that passes writes a remark to passed.txt.
"""

import gc
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

sys.path.insert(0, str(Path.cwd()))
import bridge

# Searching PyTorch's own objects for garbage would take a fifth of a trial's time.
gc.disable()

NAME, SEED, DEVICE = sys.argv[1], int(sys.argv[2]) % 2**32, sys.argv[3]
TOLERANCES = {torch.float32: 1e-5, torch.float64: 1e-12, torch.bfloat16: 1e-2}


class Wrong(Exception):
    """Holds the sentence for the learner."""


@contextmanager
def trying(what: str) -> Iterator[None]:
    """Puts `what` before any error, and after it the lines of the answer that it passed through."""
    try:
        yield
    except Wrong as wrong:
        raise Wrong(f"{what}: {wrong}") from None
    except Exception as error:
        lines = [
            f"    {Path(frame.filename).name}:{frame.lineno} | {frame.line}"
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename.endswith("_op.py") and Path(frame.filename).parent == Path.cwd()
        ]
        said = f"{type(error).__name__}: {error}".split("(scroll up")[0].splitlines()[:8]
        raise Wrong("\n".join([f"{what}: {said[0]}", *said[1:], *lines])) from None


def require_close(name: str, actual: Tensor, expected: Tensor, dtype: torch.dtype) -> None:
    if (actual.shape, actual.dtype) != (expected.shape, dtype):
        raise Wrong(
            f"{name} has shape {list(actual.shape)} and {actual.dtype}, "
            f"and should have {list(expected.shape)} and {dtype}."
        )
    tolerance = TOLERANCES[dtype]
    wrong = ~torch.isclose(actual.double(), expected.double(), rtol=tolerance, atol=tolerance)
    if wrong.any():
        first = tuple(wrong.nonzero()[0].tolist())
        raise Wrong(
            f"{int(wrong.sum())} of {wrong.numel()} elements of {name} are wrong. "
            f"Element {list(first)} is {actual[first]:.6g}, and should be {expected[first]:.6g}."
        )


@contextmanager
def doubling_outputs() -> Iterator[list[int]]:
    """Makes each kernel seem to give twice its result. Collects the addresses of their inputs."""
    launch = bridge.launch
    addresses: list[int] = []

    def doubled(function: Any, inputs: Any, outputs: Any, numbers: Any) -> None:
        launch(function, inputs, outputs, numbers)
        addresses.extend(tensor.data_ptr() for tensor in inputs)
        for output in outputs:
            output.mul_(2)

    bridge.launch = doubled
    try:
        yield addresses
    finally:
        bridge.launch = launch


def require_doubled(doubled: Tensor, plain: Tensor, kernel: str) -> None:
    if not torch.allclose(doubled, 2 * plain):
        raise Wrong(f"its values do not come from `{kernel}`. Call that through bridge.launch.")


def require_refusal(what: str, call: Callable[[], object]) -> None:
    with trying(what):
        try:
            call()
        except ValueError:
            return
        raise Wrong("it must raise a ValueError, and it returned a result.")


def random(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    """From -4 to 4. Without a limit, some seed would exceed any absolute tolerance."""
    return (8 * torch.rand(shape, dtype=torch.float64) - 4).to(DEVICE, dtype)


def layouts(dtype: torch.dtype) -> dict[str, tuple[Tensor, ...]]:
    """Pairs of arguments, under the Python that makes them."""

    def new(*shape: int) -> Tensor:
        return random(*shape, dtype=dtype)

    return {
        "contiguous matrices": (new(3, 5), new(3, 5)),
        "x.chunk(2, dim=-1), of three dimensions": new(2, 3, 14).chunk(2, dim=-1),
        "vectors": (new(9), new(9)),
        "one contiguous matrix and one slice x[:, 1:6]": (new(3, 5), new(3, 8)[:, 1:6]),
        "transposed matrices": (new(5, 3).T, new(5, 3).T),
        "a slice x[:, ::2] and one row that is expanded": (new(3, 10)[:, ::2], new(5).expand(3, 5)),
        "x.transpose(0, 1), of three dimensions": (new(3, 2, 4).transpose(0, 1), new(2, 3, 4)),
        "matrices with no rows": (new(0, 4), new(0, 4)),
        "matrices with no columns": (new(4, 0), new(4, 0)),
    }


def reference(gate: Tensor, up: Tensor) -> Tensor:
    return functional.silu(gate.double()) * up.double()


def operator(name: str) -> Any:
    with trying(f"Importing {name}_op.py"):
        __import__(f"{name}_op")
    if not hasattr(torch.ops.course, name):
        raise Wrong(f"{name}_op.py does not define the operator course::{name} yet.")
    return getattr(torch.ops.course, name).default


def views() -> str:
    swiglu = operator("swiglu")
    for dtype in TOLERANCES:
        for what, (gate, up) in layouts(dtype).items():
            with trying(f"swiglu on {what}, in {dtype}"):
                require_close("the result", swiglu(gate, up), reference(gate, up), dtype)
    gate, up = random(2, 3, 14).chunk(2, dim=-1)
    with trying("swiglu on x.chunk(2, dim=-1)"):
        plain = swiglu(gate, up)
        with doubling_outputs() as addresses:
            require_doubled(swiglu(gate, up), plain, "swiglu_forward")
        if addresses != [gate.data_ptr(), up.data_ptr()]:
            raise Wrong("it copies its arguments, though the kernel can read these in place.")
    require_refusal("swiglu on two shapes", lambda: swiglu(random(2, 6), random(3, 4)))
    require_refusal("swiglu on two dtypes", lambda: swiglu(gate, up.double()))
    require_refusal("swiglu on torch.float16", lambda: swiglu(gate.half(), up.half()))
    return ""


def require_true_fake(operator: Any, arguments: tuple[Tensor, ...]) -> None:
    torch.library.opcheck(operator, arguments, test_utils=("test_schema", "test_faketensor"))
    # opcheck compares the strides of CUDA tensors only.
    fakes = [a.new_empty_strided(a.shape, a.stride(), device="meta") for a in arguments]
    real, promised = operator(*arguments), operator(*fakes)
    if real.numel() > 0 and real.stride() != promised.stride():
        raise Wrong(f"the fake gives the strides {promised.stride()}, and not {real.stride()}.")


def fake() -> str:
    swiglu = operator("swiglu")
    for what, arguments in layouts(torch.bfloat16).items():
        with trying(f"opcheck on {what}"):
            require_true_fake(swiglu, arguments)
    return ""


def gradients(function: Any, arguments: tuple[Tensor, ...], grad: Tensor) -> tuple[Tensor, ...]:
    leaves = [tensor.detach().requires_grad_() for tensor in arguments]
    out = function(*leaves)
    return tuple(torch.autograd.grad(out, leaves, grad.to(out.dtype)))


def gradient() -> str:
    swiglu = operator("swiglu")
    gate, up = random(2, 6, dtype=torch.float64).requires_grad_().chunk(2, dim=-1)
    with trying("gradcheck"):
        torch.autograd.gradcheck(swiglu, (gate, up))
    for dtype in TOLERANCES:
        for what, pair in layouts(dtype).items():
            shape = pair[0].shape
            grads = {
                "a contiguous gradient": random(*shape, dtype=dtype),
                "the gradient of a sum, whose strides are 0": random(1, dtype=dtype).expand(shape),
                "a gradient with gaps between its rows": random(
                    *shape[:-1], shape[-1] + 3, dtype=dtype
                )[..., 3:],
            }
            for kind, grad in grads.items():
                with trying(f"The backward pass on {what}, in {dtype}, with {kind}"):
                    ours, theirs = gradients(swiglu, pair, grad), gradients(reference, pair, grad)
                    require_close("the gradient of gate", ours[0], theirs[0], dtype)
                    require_close("the gradient of up", ours[1], theirs[1], dtype)
    with trying("The backward pass"):
        grad = random(2, 3, dtype=torch.float64)
        plain = torch.cat(gradients(swiglu, (gate, up), grad))
        with doubling_outputs():
            doubled = torch.cat(gradients(swiglu, (gate, up), grad))
        require_doubled(doubled, plain, "swiglu_backward")
    with trying("opcheck, with gradients"):
        torch.library.opcheck(
            swiglu, (random(3, 5).requires_grad_(), random(3, 5).requires_grad_())
        )
    return ""


def softmax() -> str:
    ours = operator("softmax")
    for what, scores in {
        "a matrix": random(3, 5),
        "three dimensions": random(2, 3, 40),
        "a transposed matrix": random(5, 3).T,
        "a vector": random(7),
        "a matrix with no columns": random(4, 0),
    }.items():
        with trying(f"softmax of {what}"):
            require_close("the result", ours(scores), scores.double().softmax(-1), torch.float32)
            require_true_fake(ours, (scores,))
            grad = random(*scores.shape)
            (actual,) = gradients(ours, (scores,), grad)
            (expected,) = gradients(lambda x: x.double().softmax(-1), (scores,), grad)
            require_close("the gradient", actual, expected, torch.float32)
            plain = ours(scores)
            with doubling_outputs():
                require_doubled(ours(scores), plain, "softmax_rows")
    require_refusal("softmax of torch.float64", lambda: ours(random(2, 3).double()))
    require_refusal("softmax of torch.bfloat16", lambda: ours(random(2, 3).bfloat16()))
    return ""


def training() -> str:
    operator("swiglu")
    operator("softmax")
    with trying("Training"):
        import train

        yours, theirs = (train.train(each, DEVICE, SEED) for each in (train.YOURS, train.PYTORCH))
    for step, (ours, expected) in enumerate(zip(yours, theirs, strict=True)):
        if not abs(ours - expected) <= 0.01 * expected:
            raise Wrong(f"In step {step} the loss is {ours:.3f}, and PyTorch's is {expected:.3f}.")
    return (
        f"The loss fell from {yours[0]:.3f} to {yours[-1]:.3f}, and PyTorch's to {theirs[-1]:.3f}."
    )


def cuda_tensors() -> str:
    views()
    gradient()
    softmax()
    swiglu = operator("swiglu")
    gate, up = random(64, 128).chunk(2, dim=-1)
    # A capture fails if the operator waits or copies to the host, and misses any other stream.
    with trying("swiglu in a CUDA graph"):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            out = swiglu(gate, up)
        gate += 1
        graph.replay()
        require_close("the result", out, reference(gate, up), torch.float32)
    return training()


if __name__ == "__main__":
    torch.manual_seed(SEED)
    trials = (views, fake, gradient, softmax, training, cuda_tensors)
    try:
        Path("passed.txt").write_text({trial.__name__: trial for trial in trials}[NAME]())
    except Wrong as wrong:
        Path("failure.txt").write_text(str(wrong))
    gc.freeze()  # Python searches once more as it ends.
