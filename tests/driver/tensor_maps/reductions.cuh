// Reductions to global memory, with and without a tensor map.
#pragma once

#include "common.cuh"

#define OPERATIONS(X) X("add") X("min") X("max") X("inc") X("dec") X("and") X("or") X("xor")
// clang-format off
#define TYPED_OPERATIONS(X) \
  X("add.u32") X("add.s32") X("add.u64") X("add.f32") X("add.f64") X("add.noftz.f16") X("add.noftz.bf16") \
  X("min.u32") X("min.s32") X("min.u64") X("min.s64") X("min.f16") X("min.bf16") \
  X("max.u32") X("max.s32") X("max.u64") X("max.s64") X("max.f16") X("max.bf16") \
  X("inc.u32") X("dec.u32") X("and.b32") X("or.b64") X("xor.b32")
// clang-format on
#define NAME(text) text,

constexpr const char* operations[] = {OPERATIONS(NAME)};

__global__ void reduce_box(const __grid_constant__ CUtensorMap map, int which, const char* saved) {
  __shared__ alignas(1024) char tile[tile_bytes];
  copy_tile(tile, saved);
  if (threadIdx.x != 0) return;
#define REDUCE_BOX(name)                                          \
  if (which-- == 0)                                               \
    PTX("cp.reduce.async.bulk.tensor.2d.global.shared::cta." name \
        ".tile.bulk_group"                                        \
        " [%0, {%2, %2}], [%1];",                                 \
        "l"(&map), "r"(shared(tile)), "r"(0));
  OPERATIONS(REDUCE_BOX)
  finish_stores();
}

__global__ void reduce_bytes(char* to, int which, const char* saved) {
  __shared__ alignas(1024) char tile[tile_bytes];
  copy_tile(tile, saved);
  if (threadIdx.x != 0) return;
#define REDUCE_BYTES(name)                                                                      \
  if (which-- == 0)                                                                             \
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group." name " [%0], [%1], %2;", "l"(to), \
        "r"(shared(tile)), "r"(tile_bytes));
  TYPED_OPERATIONS(REDUCE_BYTES)
  finish_stores();
}

/// The rows end inside a chunk.
inline void reduce_tensor(const Buffer& tensor, const Buffer& tile, unsigned type, int operation) {
  Tensor t{tensor.data, type};
  t.box[0] = 256 / element_bytes[type], t.box[1] = 32;
  t.sizes[0] = t.box[0] - 1, t.sizes[1] = 31, t.strides[0] = 256;
  CUtensorMap map;
  t.encode(&map);
  reduce_box<<<1, 128>>>(map, operation, tile.data);
}

inline void reductions() {
  const Buffer tensor(tile_bytes), tile(tile_bytes);
  // For each operation, bit n says whether it exists for the CUtensorMapDataType n.
  constexpr unsigned types[] = {0x1fdc, 0x27c, 0x27c, 0x4, 0x4, 0x1c, 0x1c, 0x1c};
  for (int operation = 0; operation < 8; ++operation) {
    for (unsigned type = 0; type < 13; ++type) {
      if ((types[operation] >> type & 1) == 0) continue;
      reduce_tensor(tensor, tile, type, operation);
      std::printf("%s of type %u -> %08x\n", operations[operation], type, tensor.hash());
      tensor.restore();
    }
  }
  int which = 0;
  for (const char* name : {TYPED_OPERATIONS(NAME)}) {
    reduce_bytes<<<1, 128>>>(tensor.data, which++, tile.data);
    std::printf("%s -> %08x\n", name, tensor.hash());
    tensor.restore();
  }
}
