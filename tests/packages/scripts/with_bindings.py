"""Compiles scale.cu with NVRTC, and scales 100 values and as many more as the argument says."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from cuda.bindings import driver, nvrtc


def checked(result: tuple[Any, ...]) -> Any:
    if int(result[0]) != 0:
        sys.exit(f"failed with {result[0]!r}")
    return result[-1]


source = Path(__file__).with_name("scale.cu").read_bytes()
program = checked(nvrtc.nvrtcCreateProgram(source, b"scale.cu", 0, [], []))
checked(nvrtc.nvrtcCompileProgram(program, 0, []))
ptx = b" " * checked(nvrtc.nvrtcGetPTXSize(program))
checked(nvrtc.nvrtcGetPTX(program, ptx))

checked(driver.cuInit(0))
context = checked(driver.cuDevicePrimaryCtxRetain(checked(driver.cuDeviceGet(0))))
checked(driver.cuCtxSetCurrent(context))
module = checked(driver.cuModuleLoadData(ptx))
kernel = checked(driver.cuModuleGetFunction(module, b"scale_kernel"))

values = np.arange(100, dtype=np.float32)
buffer = checked(driver.cuMemAlloc(values.nbytes))
checked(driver.cuMemcpyHtoD(buffer, values.ctypes.data, values.nbytes))
arguments = [np.array(int(buffer), np.uint64), np.array(100 + int(sys.argv[1]), np.int32)]
arguments.append(np.array(2, np.float32))
addresses = np.array([argument.ctypes.data for argument in arguments], np.uint64)
checked(driver.cuLaunchKernel(kernel, 2, 1, 1, 64, 1, 1, 0, 0, addresses.ctypes.data, 0))
checked(driver.cuMemcpyDtoH(values.ctypes.data, buffer, values.nbytes))
checked(driver.cuMemFree(buffer))
print("sum", int(values.sum()))
