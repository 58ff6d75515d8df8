// Lesson 03 times one kernel, axpy: out[i] = a * x[i] + y[i].
// No array has more than a thousand million elements.
#pragma once

#include <cuda_runtime_api.h>

// Launches axpy and returns at once. The pointers are device pointers.
void launch_axpy(float a, const float* x, const float* y, float* out, int n,
                 int threads_per_block = 256);

// Works out axpy for host arrays of n > 0 floats.
// Returns how many milliseconds one run of the kernel takes on the GPU, once it is warm.
float time_axpy(float a, const float* x, const float* y, float* out, int n);

// The effective bandwidth of one run of axpy. A gigabyte is 10^9 bytes.
double gigabytes_per_second(int n, float milliseconds);

// Runs axpy to its end on device pointers. Returns the error of the launch or of the kernel, or
// cudaSuccess. It never ends the program.
cudaError_t try_axpy(float a, const float* x, const float* y, float* out, int n,
                     int threads_per_block);
