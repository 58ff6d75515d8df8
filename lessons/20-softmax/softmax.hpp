// What the checks call: four ways to take the softmax of each row of a matrix.
//
// `in` and `out` are separate row-major matrices of rows x cols floats in device memory, with at
// most 2^32 elements. They need not start on a 16-byte boundary. A score in `in` is any finite
// float, or -INFINITY where it is masked. A row that is all masked gives zeros. Each function
// queues its work in `stream` and does not wait.
//
// Unless a function says less, rows is from 0 to 2^24 and cols is from 1 to 2^22.
#pragma once

#include <cuda_runtime_api.h>

void softmax_warp(const float* in, float* out, int rows, int cols, cudaStream_t stream);
// cols is at most 2048.
void softmax_short(const float* in, float* out, int rows, int cols, cudaStream_t stream);
void softmax_long(const float* in, float* out, int rows, int cols, cudaStream_t stream);
// rows is at most 256.
void softmax_split(const float* in, float* out, int rows, int cols, cudaStream_t stream);

// Chooses a kernel by the shape, as a library does.
inline void softmax(const float* in, float* out, int rows, int cols, cudaStream_t stream) {
  if (cols <= 2048) {
    softmax_short(in, out, rows, cols, stream);
  } else if (rows > 256 || cols <= 32768) {
    softmax_long(in, out, rows, cols, stream);
  } else {
    softmax_split(in, out, rows, cols, stream);
  }
}
