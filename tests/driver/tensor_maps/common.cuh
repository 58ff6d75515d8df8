// What the groups share: seeded numbers, buffers, tensor maps and the PTX of copies.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

using Bytes = std::vector<std::uint8_t>;

/// A number below `limit`. The sequence is the same with every compiler.
inline unsigned draw(unsigned limit) {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % limit;
}

/// Random words, of which a half are zeros, subnormals, infinities and NaNs of some format.
inline Bytes random_bytes(std::size_t count) {
  constexpr std::uint32_t special[] = {0,          0x80000000, 1,          0x80400000, 0x007fffff,
                                       0x7f800000, 0xff800000, 0x7ff00000, 0xfff80001, 0x7c00fc00,
                                       0x3f801000, 0x3f803000, 0x7f7fffff, 0x80018001, 0x00800001};
  Bytes bytes(count);
  for (std::size_t at = 0; at < count; at += 4) {
    const std::uint32_t high = draw(1 << 16), low = draw(1 << 16);
    const std::uint32_t word = draw(2) == 0 ? special[draw(15)] : high << 16 | low;
    std::memcpy(&bytes[at], &word, 4);
  }
  return bytes;
}

struct Buffer {
  explicit Buffer(std::size_t count) : contents(random_bytes(count)) {
    cudaMalloc(&data, count);
    restore();
  }
  ~Buffer() { cudaFree(data); }
  void restore() const { cudaMemcpy(data, contents.data(), contents.size(), cudaMemcpyDefault); }

  /// The FNV-1a hash of what it holds now.
  unsigned hash() const {
    Bytes now(contents.size());
    cudaMemcpy(now.data(), data, now.size(), cudaMemcpyDefault);
    unsigned hash = 2166136261;
    for (const std::uint8_t byte : now) hash = (hash ^ byte) * 16777619;
    return hash;
  }

  Bytes contents;
  char* data = nullptr;
};

constexpr unsigned element_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

struct Tensor {
  CUresult encode(CUtensorMap* map) const {
    return cuTensorMapEncodeTiled(map, CUtensorMapDataType(type), rank, address, sizes, strides,
                                  box, steps, CUtensorMapInterleave(interleave),
                                  CUtensorMapSwizzle(swizzle), CUtensorMapL2promotion(promotion),
                                  CUtensorMapFloatOOBfill(fill));
  }

  void* address = nullptr;
  unsigned type = CU_TENSOR_MAP_DATA_TYPE_UINT16, rank = 2;
  cuuint64_t sizes[6] = {64, 8, 1, 1, 1, 1}, strides[5] = {128, 1024, 1024, 1024, 1024};
  cuuint32_t box[6] = {16, 4, 1, 1, 1, 1}, steps[6] = {1, 1, 1, 1, 1, 1};
  unsigned interleave = 0, swizzle = 0, promotion = 0, fill = 0;
};

struct Corner {
  int at[5];
};

#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")

__device__ inline unsigned shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ inline void init(unsigned barrier) {
  PTX("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;", "r"(barrier));
}

/// Arrives, expects the bytes, and says whether the phase then ends. It does not hang if not.
__device__ inline bool receives(unsigned barrier, unsigned bytes) {
  PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", "r"(barrier), "r"(bytes));
  unsigned done = 0;
  for (int tries = 0; tries < 20'000 && done == 0; ++tries) {
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], 0;"
        "  selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(barrier)
        : "memory");
  }
  return done != 0;
}

__device__ inline void finish_stores() {
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
}

#define OF_RANK(number, before, coordinates, after)                                 \
  if (rank == number)                                                               \
  PTX(before "." #number "d" after(coordinates), "r"(tile), "l"(map), "r"(barrier), \
      "r"(corner.at[0]), "r"(corner.at[1]), "r"(corner.at[2]), "r"(corner.at[3]),   \
      "r"(corner.at[4]))
#define OF_ANY_RANK(before, after)             \
  OF_RANK(1, before, "%3", after);             \
  OF_RANK(2, before, "%3, %4", after);         \
  OF_RANK(3, before, "%3, %4, %5", after);     \
  OF_RANK(4, before, "%3, %4, %5, %6", after); \
  OF_RANK(5, before, "%3, %4, %5, %6, %7", after)
#define INTO_TILE(coordinates) \
  ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" coordinates "}], [%2];"
#define FROM_TILE(coordinates) ".global.shared::cta.bulk_group [%1, {" coordinates "}], [%0];"

__device__ inline void load_box(unsigned rank, unsigned tile, const void* map, Corner corner,
                                unsigned barrier) {
  OF_ANY_RANK("cp.async.bulk.tensor", INTO_TILE);
}

__device__ inline void store_box(unsigned rank, unsigned tile, const void* map, Corner corner) {
  const unsigned barrier = 0;
  OF_ANY_RANK("cp.async.bulk.tensor", FROM_TILE);
  finish_stores();
}

constexpr unsigned tile_bytes = 8192;

/// All threads copy a tile, and then leave it to bulk copies or to each other.
__device__ inline void copy_tile(void* to, const void* from) {
  __syncthreads();
  for (unsigned i = threadIdx.x; i < tile_bytes / 16; i += blockDim.x)
    static_cast<uint4*>(to)[i] = static_cast<const uint4*>(from)[i];
  PTX("fence.proxy.async;");
  __syncthreads();
}
