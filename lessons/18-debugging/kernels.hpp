// What the checks call. Every pointer is to device memory, any size may be 0, and no array holds
// more than a thousand million elements.
#pragma once

// `in` is a row-major image of `height` rows of `width` pixels, and `out` one of height / 2 rows of
// width / 2. Sets each pixel of `out` to the mean of the 2 by 2 pixels of `in` that it covers.
// An odd last row or column of `in` is left out. Neither side is longer than 500,000.
void halve(const float* in, float* out, int height, int width);

constexpr int classes = 8;

// votes[k * n + i] is the number of votes, from 0 to a million, that item i got for class k.
// Sets bits[i] to the entropy of those votes: the sum of -p * log2(p) over the classes, where p is
// a class's share of the item's votes. A class with no votes adds nothing to that sum.
void entropy(const int* votes, float* bits, int n);

// `in` is a row-major matrix. Sets sums[row] to the sum of that row. No row is longer than a
// million, and no element is further than 1000 from 0.
void sum_rows(const int* in, int* sums, int rows, int cols);
