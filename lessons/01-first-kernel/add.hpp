#pragma once

// Sets sum[i] = a[i] + b[i] for n elements, on the GPU. All three point to host memory.
// n is a multiple of 256, from 256 to a hundred million.
// If a CUDA call fails, it says why and stops the program.
void add_vectors(const float* a, const float* b, float* sum, int n);
