"""Times PyTorch for `course bench`, in the way that runner.cpp times an answer.

Usage: time_pytorch.py JOBS RESULTS. JOBS is a JSON list of jobs, and a job is a list of lines of
Python, of which the last is timed. RESULTS is a file to write, in runner.cpp's format.
"""

import itertools
import json
import sys
import time
from pathlib import Path

try:
    import torch
except ModuleNotFoundError:
    sys.exit(f"{sys.executable} has no PyTorch. Put a python3 that has it first on PATH.")

WARM_UP_SECONDS = 0.05
CALLS = 31


def times_ms(job: list[str]) -> list[float]:
    names: dict[str, object] = {"torch": torch}
    exec("\n".join(job[:-1]), names)
    call = compile(job[-1], "<the timed line>", "exec")

    exec(call, names)  # The first call loads code, and does not count towards the warm-up.
    warm = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm:
        exec(call, names)
        torch.cuda.synchronize()

    # All calls are queued before the wait, so that the GPU never waits for Python between events.
    events = [torch.cuda.Event(enable_timing=True) for _ in range(CALLS + 1)]
    for event in events:
        exec(call, names)
        event.record()
    torch.cuda.synchronize()
    return [start.elapsed_time(end) for start, end in itertools.pairwise(events)]


def facts_of(job: list[str]) -> list[str]:
    try:
        return [f"library\t{ms}" for ms in times_ms(job)]
    except RuntimeError as error:  # Too little memory, or no such kernel for this GPU
        return ["library_skipped\t" + str(error).partition("\n")[0]]


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit(f"PyTorch {torch.__version__} of {sys.executable} cannot use this GPU.")
    lines = []
    for job in json.loads(sys.argv[1]):
        lines += [f"case\t{job[-1]}", *facts_of(job)]
    Path(sys.argv[2]).write_text("\n".join([*lines, "end\t\n"]))


if __name__ == "__main__":
    main()
