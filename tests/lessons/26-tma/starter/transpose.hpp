// What the checks call: two ways to transpose a matrix with the tensor memory accelerator.
//
// `in` is rows x cols and `out` is cols x rows. Both are row-major, in device memory, and start on
// a 16-byte boundary. Each side is a multiple of 4, from 0 to 500,000, and a matrix has at most a
// thousand million elements.
#pragma once

void transpose_tiles(const float* in, float* out, int rows, int cols);
void transpose_pipeline(const float* in, float* out, int rows, int cols);

inline unsigned tiles_in(int length, int tile) { return (length + tile - 1) / tile; }
