"""Notes what a script needs, so that `course run` can tell a missing package from a mistake.

Python imports this at start-up, since `run` puts its folder on PYTHONPATH. It changes nothing that
the script can see. Each line that it adds to the file COURSE_PYTHON_NEEDS is one of:

    asked MODULE     the script imported it, or asked "torch.cuda" whether there is a GPU
    missed MODULE    the script ended because it is not installed
    failed MODULE    the script ended with an exception that was raised in it
"""

import functools
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FrameType, ModuleType, TracebackType
from typing import Any

# What the CPU build of PyTorch says when it is asked to use a GPU.
TORCH_WITHOUT_CUDA = (
    "not compiled with CUDA",
    "not linked with support for cuda",
    "from the 'CUDA' backend",
    "without ATen_cuda library",
    "CUDA_HOME environment variable is not set",
    "requires CUDA support",
    "pin_memory",
    "dummy base class",
    "Cannot access accelerator device",
    "'torch._C' has no attribute '_cuda_",
    "torch.cuda.is_available() is False",
)


def note(verb: str, name: str) -> None:
    if path := os.environ.get("COURSE_PYTHON_NEEDS"):
        with Path(path).open("a", encoding="utf-8") as needs:
            print(verb, name, file=needs)


def is_users(frame: FrameType | None) -> bool:
    """Whether the user's own code runs in this frame, or started the import that does."""
    while frame is not None and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None and not frame.f_code.co_filename.startswith((sys.prefix, "<"))


def noting_users_calls(is_available: Callable[[], bool]) -> Callable[[], bool]:
    @functools.wraps(is_available)
    def ask() -> bool:
        if is_users(sys._getframe(1)):
            note("asked", "torch.cuda")
        return is_available()

    return ask


class ImportListener:
    """Notes the user's imports, and makes torch.cuda note the question whether there is a GPU."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if is_users(sys._getframe(1)):
            note("asked", name)
        spec = PathFinder.find_spec(name, path, target) if name == "torch.cuda" else None
        if spec is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_listen(module: Any) -> None:
            execute(module)
            module.is_available = noting_users_calls(module.is_available)

        loader.exec_module = execute_and_listen
        return spec


def could_be_package(module: str) -> bool:
    """Not if it would lie inside a package that is there. A namespace, such as cuda, is none."""
    parent = sys.modules.get(module.rpartition(".")[0])
    return getattr(parent, "__file__", None) is None


def note_cause(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    sys.__excepthook__(kind, error, trace)
    if isinstance(error, ModuleNotFoundError) and error.name and could_be_package(error.name):
        note("missed", error.name)
    elif "torch" in sys.modules and any(words in str(error) for words in TORCH_WITHOUT_CUDA):
        note("failed", "torch.cuda")
    elif frames := [frame for frame, _ in traceback.walk_tb(trace)]:
        note("failed", frames[-1].f_globals.get("__name__", ""))


sys.meta_path.insert(0, ImportListener())
sys.excepthook = note_cause
