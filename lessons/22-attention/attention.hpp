// What the checks call: three ways to set out = softmax(q * transposed k / 8) * v, for each head.
//
// q, k, v and out are separate arrays of heads x tokens x 64 halves in device memory, and start on
// a 16-byte boundary. If `causal`, query i sees only keys 0 to i. Each function queues its work in
// `stream` and does not wait.
//
// heads is from 0 to 32768, tokens is from 0 to 131072, and heads * tokens is at most 2^26. The
// elements of q, k and v are from -100 to 100.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

constexpr int head_size = 64;
constexpr float score_scale = 0.125f;  // 1 / sqrt(head_size)

// heads * tokens * tokens is at most 2^28.
void attention_unfused(const half* q, const half* k, const half* v, half* out, int heads,
                       int tokens, bool causal, cudaStream_t stream);
void attention_fused(const half* q, const half* k, const half* v, half* out, int heads, int tokens,
                     bool causal, cudaStream_t stream);
// On tensor cores.
void attention(const half* q, const half* k, const half* v, half* out, int heads, int tokens,
               bool causal, cudaStream_t stream);

inline unsigned tiles_in(int length, int tile) { return (length + tile - 1) / tile; }
