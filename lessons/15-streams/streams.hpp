// What the checks call. n and rounds may be 0, and n is at most 250 million.
#pragma once

// Sets y[i] to a polynomial of x[i], and returns once all of y is there. The highest power's
// coefficient comes first. x, y and coefficients are pinned host memory. The two device buffers
// have room for n values and for the coefficients.
void evaluate(const float* x, float* y, int n, const float* coefficients, int terms,
              float* device_values, float* device_coefficients);

// Lets heat spread along a rod for `rounds` rounds of two time steps, and returns once they are
// done. Both buffers hold n floats in device memory.
void diffuse(float* rod, float* scratch, int n, int rounds);
