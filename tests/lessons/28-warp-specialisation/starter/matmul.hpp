// What the checks call: c = a * b, on a GPU of compute capability 9.0.
//
// a is m x k, b is k x n and c is m x n. All are row-major, in device memory, and start on a
// 32-byte boundary. Each of m, n and k is a multiple of 16, from 16 to 32768.
#pragma once

#include <cuda_fp16.h>

void matmul(const half* a, const half* b, float* c, int m, int n, int k);

inline unsigned tiles_in(int length, int tile) { return (length + tile - 1) / tile; }
