"""Calls the runtime itself, and copies 64 bytes to an array of 40."""

import ctypes

runtime = ctypes.CDLL("libcudart.so")
buffer = ctypes.c_void_p()
runtime.cudaMalloc(ctypes.byref(buffer), ctypes.c_size_t(64))
runtime.cudaMemset(buffer, 0, ctypes.c_size_t(64))
too_small = (ctypes.c_float * 10)()
runtime.cudaMemcpy(too_small, buffer, ctypes.c_size_t(64), 2)
