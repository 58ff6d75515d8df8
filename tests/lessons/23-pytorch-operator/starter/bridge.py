"""Builds a library of kernels, and calls its functions on tensors. You need not edit this file."""

import ctypes
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

HERE = Path(__file__).resolve().parent


def load(name: str, architectures: Sequence[str] = ()) -> ctypes.CDLL:
    """Loads out/libNAME.so, after building it from NAME.cu if that has changed.

    It embeds `architectures`, or else those of architectures.txt. The library "earlier" also holds
    your answers to lessons 20 to 22.
    """
    library = HERE / "out" / f"lib{Path(name).name}.so"
    files = [HERE / f"{name}.cu"]
    if name == "earlier":
        files += sorted(HERE.parent.glob("2[012]-*/*.cu*"))
        architectures = ["sm_80", "compute_80"]
    if architectures:
        library = library.with_stem("-".join([library.stem, *architectures]))
    else:
        listing = HERE / "architectures.txt"
        lines = listing.read_text(encoding="utf-8-sig").splitlines()
        architectures = [word for line in lines for word in line.partition("#")[0].split()]
        files.append(listing)
    if not library.exists() or max(f.stat().st_mtime for f in files) > library.stat().st_mtime:
        library.parent.mkdir(exist_ok=True)
        command = ["nvcc", "-std=c++20", "-shared", "-Xcompiler=-fPIC", "-cudart", "shared"]
        command += [f"-gencode=arch={a.replace('sm_', 'compute_')},code={a}" for a in architectures]
        command += [f"-I{file.parent}" for file in files] + [f"-I{HERE}/../../common"]
        command += [str(file) for file in files if file.suffix == ".cu"]
        subprocess.run([*command, "-o", library], check=True)
    return ctypes.CDLL(str(library), mode=ctypes.RTLD_GLOBAL)


def call(function: Any, *arguments: object) -> None:
    """Calls a C function that returns a cudaError_t, and turns an error into an exception."""
    error = function(*arguments)
    if error != 0:
        describe = runtime().cudaGetErrorString
        describe.restype = ctypes.c_char_p
        raise RuntimeError(f"CUDA error in {function.__name__}: {describe(error).decode()}")


def runtime() -> ctypes.CDLL:
    """CUDA's runtime, whose functions `load` has made visible to the whole process."""
    return ctypes.CDLL(None)


def launch(
    function: Any, inputs: Sequence[Tensor], outputs: Sequence[Tensor], numbers: Sequence[float]
) -> None:
    """Calls `function(*inputs, *outputs, *numbers, stream)`.

    A tensor is passed as the device address of its first element, an int as an int64_t, and a float
    as a double.
    """
    tensors = [*inputs, *outputs]
    device = tensors[0].device
    if any(tensor.device != device for tensor in tensors):
        raise ValueError(f"the tensors of {function.__name__} are on different devices")
    values = [ctypes.c_int64(n) if isinstance(n, int) else ctypes.c_double(n) for n in numbers]
    if device.type == "cuda":
        with torch.cuda.device(device):
            pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors]
            stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
            call(function, *pointers, *values, stream)
    else:
        launch_on_copies(function, inputs, outputs, values)


def launch_on_copies(
    function: Any, inputs: Sequence[Tensor], outputs: Sequence[Tensor], values: Sequence[object]
) -> None:
    """Lends CPU tensors to a kernel. It copies whole storages, so that the strides still hold."""
    cuda = runtime()
    non_blocking, to_device, to_host = 1, 1, 2
    stream = ctypes.c_void_p()
    call(cuda.cudaStreamCreateWithFlags, ctypes.byref(stream), non_blocking)
    copies = []  # For each tensor: its storage's address, that of the copy, and their size
    try:
        pointers = []
        for tensor in [*inputs, *outputs]:
            storage = tensor.untyped_storage()
            host, size = ctypes.c_void_p(storage.data_ptr()), ctypes.c_size_t(storage.nbytes())
            copy = ctypes.c_void_p()
            call(cuda.cudaMalloc, ctypes.byref(copy), size)
            copies.append((host, copy, size))
            offset = tensor.storage_offset() * tensor.element_size()
            pointers.append(ctypes.c_void_p((copy.value or 0) + offset))
        for host, copy, size in copies[: len(inputs)]:
            call(cuda.cudaMemcpyAsync, copy, host, size, to_device, stream)
        call(function, *pointers, *values, stream)
        for host, copy, size in copies[len(inputs) :]:
            call(cuda.cudaMemcpyAsync, host, copy, size, to_host, stream)
        call(cuda.cudaStreamSynchronize, stream)
    finally:
        for _, copy, _ in copies:
            cuda.cudaFree(copy)
        cuda.cudaStreamDestroy(stream)
