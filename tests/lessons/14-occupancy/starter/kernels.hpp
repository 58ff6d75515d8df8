// What the checks call. Every pointer is to device memory, and n may be 0.
// No array holds more than a thousand million floats.
#pragma once

#include <vector_types.h>

constexpr int neighbours = 8;

// Sets distances[slot * n + i] to the squared distance from queries[i] to its nearest point for
// slot 0, to its second nearest for slot 1, and so on. There are at least `neighbours` points.
void nearest(const float2* points, int point_count, const float2* queries, float* distances, int n);

// Added to each squared distance, so that a body can pull on itself without a division by zero.
constexpr float softening = 0.01f;

// Sets pulls[i] to the pull of all bodies on bodies[i]. A body is a position and, in w, a mass.
// The caller chooses the size of a block: any multiple of 32 up to 1024.
void gravity(const float4* bodies, float3* pulls, int n, int threads_per_block);

constexpr int table_size = 8192;

// Sets out[i] to table[keys[i]].
void lookup(const float* table, const int* keys, float* out, int n);
