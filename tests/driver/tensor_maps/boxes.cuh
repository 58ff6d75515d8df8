// Loads and stores of random boxes: every rank, type, swizzle, step, interleave and edge.
#pragma once

#include <algorithm>

#include "common.cuh"

__global__ void move_box(const __grid_constant__ CUtensorMap map, unsigned rank, Corner corner,
                         unsigned offset, unsigned bytes, bool stores, char* saved) {
  __shared__ alignas(1024) char tile[tile_bytes];
  __shared__ std::uint64_t barrier;
  copy_tile(tile, saved);
  if (threadIdx.x == 0 && stores) store_box(rank, shared(tile) + offset, &map, corner);
  if (threadIdx.x == 0 && !stores) {
    init(shared(&barrier));
    load_box(rank, shared(tile) + offset, &map, corner, shared(&barrier));
    if (!receives(shared(&barrier), bytes)) printf("not %u bytes\n", bytes);
  }
  copy_tile(saved, tile);
}

struct Box {
  Tensor tensor;
  Corner corner{};
  unsigned bytes = 0, room = 0, extent = 0;
};

inline Box random_box(bool stores) {
  Box box;
  Tensor& t = box.tensor;
  t.type = draw(13), t.rank = 1 + draw(5), t.swizzle = draw(4);
  t.interleave = t.rank >= 3 && draw(3) == 0 ? 1 + draw(2) : 0;
  t.fill = t.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 ? draw(2) : 0;
  const unsigned in_chunk = 16 / element_bytes[t.type], span = t.swizzle != 0 ? 16 << t.swizzle : 0;
  const unsigned unit = t.interleave != 0 ? 8 << t.interleave : element_bytes[t.type];
  unsigned rows = 1, row_bytes = 0;
  for (unsigned d = 0; d < t.rank; ++d) {
    t.box[d] =
        d > 0 ? 1 + draw(t.rank > 3 ? 3 : 9) : in_chunk * (1 + draw(span != 0 ? span / 16 : 10));
    t.steps[d] = draw(4) == 0 ? 1 + draw(3) : 1;
    t.sizes[d] = 1 + draw(2 * t.box[d]);
    const int start =
        int(draw(t.sizes[d] + 1)) / 2 - (stores || draw(3) != 0 ? 0 : int(t.box[d] / 2));
    box.corner.at[d] = d > 0 || t.interleave != 0 ? start : start / int(in_chunk) * int(in_chunk);
    const unsigned taken = (t.box[d] + t.steps[d] - 1) / t.steps[d];
    if (d == 0) row_bytes = (t.interleave != 0 ? taken : t.box[0]) * unit;
    if (d > 0 && (t.interleave == 0 || d + 2 != t.rank)) rows *= taken;
    box.extent = ((d == 0 ? unit : box.extent) * t.sizes[d] + 31) / 32 * 32 + 32 * draw(2);
    t.strides[d] = box.extent;
  }
  box.bytes = rows * row_bytes;
  box.room = rows * std::max(row_bytes, span);
  return box;
}

inline void boxes() {
  const Buffer tensor(1 << 15), tile(tile_bytes);
  for (int count = 0; count < 400;) {
    const bool stores = count % 3 == 2;
    Box box = random_box(stores);
    if (box.room > tile_bytes - 1024 || box.extent > tensor.contents.size()) continue;
    Tensor& t = box.tensor;
    t.address = tensor.data;
    CUtensorMap map;
    const CUresult encoded = t.encode(&map);
    const unsigned offset = draw(2) * 128 * draw(7);
    if (encoded == CUDA_SUCCESS)
      move_box<<<1, 128>>>(map, t.rank, box.corner, offset, box.bytes, stores, tile.data);
    const Buffer& changed = stores ? tensor : tile;
    std::printf("%d: %s of type %u, rank %u, swizzle %u, interleave %u -> %08x\n", count++,
                stores ? "store" : "load", t.type, t.rank, t.swizzle, t.interleave, changed.hash());
    changed.restore();
  }
}

/// A map that is not the kernel's argument, and one that the kernel changes.
__constant__ CUtensorMap constant_map;

__global__ void load_through(const CUtensorMap* map, unsigned bytes, char* saved) {
  __shared__ alignas(1024) char tile[tile_bytes];
  __shared__ std::uint64_t barrier;
  if (map == nullptr) map = &constant_map;
  copy_tile(tile, saved);
  if (threadIdx.x == 0) {
    PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128; prefetch.tensormap [%0];", "l"(map));
    PTX("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %1}];", "l"(map), "r"(0));
    init(shared(&barrier));
    load_box(2, shared(tile), map, {{8, 1}}, shared(&barrier));
    if (!receives(shared(&barrier), bytes)) printf("not %u bytes\n", bytes);
  }
  copy_tile(saved, tile);
}

template <int Type>
__global__ void build_map(CUtensorMap* map, const void* address) {
  __shared__ alignas(128) unsigned draft[32];
  draft[threadIdx.x] = 0;
  __syncwarp();
#define REPLACE(field, operands)                                                          \
  PTX("tensormap.replace.tile." field ".shared::cta.b1024." operands, "r"(shared(draft)), \
      "l"(address), "n"(Type), "l"(512ull))
  if (threadIdx.x == 0) {
    REPLACE("global_address", "b64 [%0], %1;");
    REPLACE("rank", "b32 [%0], 1;");
    REPLACE("box_dim", "b32 [%0], 0, 8;");
    REPLACE("box_dim", "b32 [%0], 1, 6;");
    REPLACE("global_dim", "b32 [%0], 0, 13;");
    REPLACE("global_dim", "b32 [%0], 1, 5;");
    REPLACE("global_stride", "b64 [%0], 0, %3;");
    REPLACE("element_stride", "b32 [%0], 0, 1;");
    REPLACE("element_stride", "b32 [%0], 1, 2;");
    REPLACE("elemtype", "b32 [%0], %2;");
    REPLACE("interleave_layout", "b32 [%0], 0;");
    REPLACE("swizzle_mode", "b32 [%0], 2;");
    REPLACE("fill_mode", "b32 [%0], 1;");
  }
  __syncwarp();
  PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
      " [%0], [%1], 128;",
      "l"(map), "r"(shared(draft)));
}

inline void maps() {
  const Buffer tensor(4096), tile(tile_bytes), room(128);
  auto* in_global = reinterpret_cast<CUtensorMap*>(room.data);
  const auto show = [&](const char* what, const CUtensorMap* map, unsigned bytes) {
    load_through<<<1, 128>>>(map, bytes, tile.data);
    std::printf("%s -> %08x\n", what, tile.hash());
    tile.restore();
  };
  CUtensorMap map;
  Tensor{tensor.data}.encode(&map);
  cudaMemcpyToSymbol(constant_map, &map, sizeof map);
  show("in constant memory", nullptr, 128);
  cuTensorMapReplaceAddress(&map, tensor.data + 1040);
  cudaMemcpy(in_global, &map, sizeof map, cudaMemcpyDefault);
  show("in global memory, with a new address", in_global, 128);
  build_map<8><<<1, 32>>>(in_global, tensor.data);
  show("built by a kernel, of type 8", in_global, 24 * 4);
  build_map<9><<<1, 32>>>(in_global, tensor.data);
  show("built by a kernel, of type 9", in_global, 24 * 8);
  build_map<10><<<1, 32>>>(in_global, tensor.data);
  show("built by a kernel, of type 10", in_global, 24 * 2);
  build_map<11><<<1, 32>>>(in_global, tensor.data);
  show("built by a kernel, of type 11", in_global, 24 * 4);
}
