// A tone curve: y = c[0] + c[1] x + c[2] x^2 + c[3] x^3, kept between 0 and 1.
// This header is plain C++. Code that includes it needs to know nothing of CUDA.
#pragma once

constexpr int coefficient_count = 4;

// The device address of the coefficients in constant memory.
float* coefficients_on_device();

// Replaces the coefficients with those in a host array.
void set_coefficients(const float* values);

// Has one GPU thread copy the coefficients to `out`, a device pointer.
void read_coefficients(float* out);

// y[i] = the curve at x[i]. Both are device pointers, and n is from 0 to a thousand million.
void apply_curve(const float* x, float* y, int n);
