#pragma once

// All pointers are to device memory, and come straight from cudaMalloc. Any size may be 0, and none
// is above a thousand million.

// Sets out[i] = factor * in[i] for n elements.
void scale(const float* in, float* out, float factor, int n);

// Flips an image left to right. It is stored row after row, with `width` elements in a row.
// It has at most 65,535 rows, and at most a thousand million elements in all.
void mirror(const float* in, float* out, int width, int height);

// Does what scale does, with a single launch of at most `blocks` blocks of 256 threads.
void scale_with_grid(const float* in, float* out, float factor, int n, int blocks);
