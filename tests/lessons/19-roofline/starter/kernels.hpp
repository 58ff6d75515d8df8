// Lesson 19: three jobs that are right, and slow. All pointers come straight from cudaMalloc.
#pragma once

constexpr int track_count = 8;
constexpr int coefficient_count = 8;

// out[i] is the sum of gains[t] * tracks[t * n + i], over the 8 tracks. n is from 1 to 2^27.
void mix(const float* tracks, const float* gains, float* out, int n);

// With x for in[i] and c for the 8 coefficients, out[i] is c[0] + c[1] * x + ... + c[7] * x^7.
// n is from 1 to a thousand million.
void curve(const float* in, const float* coefficients, float* out, int n);

// sums[c] is the sum of column c of a row-major matrix. It has from 1 to 2^20 rows, and from 1 to
// 1024 columns.
void column_sums(const float* matrix, float* sums, int rows, int columns);
