// What the checks call: four ways to set c = a * b with mma.sync.
//
// a is m x k, b is k x n and c is m x n. All are row-major, in device memory, and start on a
// 32-byte boundary. Each of m, n and k is a multiple of 16, from 0 to 32768.
#pragma once

#include <cuda_fp16.h>

void matmul_lanes(const half* a, const half* b, float* c, int m, int n, int k);
void matmul_ldmatrix(const half* a, const half* b, float* c, int m, int n, int k);
void matmul_swizzled(const half* a, const half* b, float* c, int m, int n, int k);
void matmul_pipeline(const half* a, const half* b, float* c, int m, int n, int k);

inline unsigned tiles_in(int length, int tile) { return (length + tile - 1) / tile; }
