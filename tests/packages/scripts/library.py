"""Builds scale.cu with nvcc, as a script of a learner's would, and loads it."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

FOLDER = tempfile.TemporaryDirectory()


def build_and_load() -> ctypes.CDLL:
    source = Path(__file__).with_name("scale.cu")
    library = Path(FOLDER.name) / "libscale.so"
    subprocess.run(["nvcc", "-shared", "-Xcompiler=-fPIC", source, "-o", library], check=True)
    loaded = ctypes.CDLL(str(library))
    loaded.scale.argtypes = [ctypes.c_void_p, ctypes.c_int, ctypes.c_int, ctypes.c_float]
    loaded.allocate.restype = ctypes.c_void_p
    return loaded
