"""Builds scale.cu with nvcc, as a script of a learner's would, and loads it."""

import ctypes
import subprocess
import tempfile
from pathlib import Path


def build_and_load() -> ctypes.CDLL:
    source = Path(__file__).with_name("scale.cu")
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "libscale.so"
        subprocess.run(["nvcc", "-shared", "-Xcompiler=-fPIC", source, "-o", library], check=True)
        loaded = ctypes.CDLL(str(library))
    loaded.scale.argtypes = [ctypes.c_void_p, ctypes.c_int, ctypes.c_int, ctypes.c_float]
    loaded.allocate.restype = ctypes.c_void_p
    return loaded
