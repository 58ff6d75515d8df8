// Each side of the rules of cuTensorMapEncodeTiled and cuTensorMapReplaceAddress.
#pragma once

#include "common.cuh"

#define SHOW(...) std::printf("%s -> %d\n", #__VA_ARGS__, (__VA_ARGS__))
#define ENCODE(...)                                          \
  {                                                          \
    Tensor t{buffer.data};                                   \
    __VA_ARGS__;                                             \
    std::printf("%s -> %d\n", #__VA_ARGS__, t.encode(maps)); \
  }

inline void encoding() {
  const Buffer buffer(4096);
  char* const data = buffer.data;
  alignas(128) CUtensorMap maps[2];
  // clang-format off
  ENCODE(t.address = nullptr) ENCODE(t.address = data + 8) ENCODE(t.address = data + 16)
  ENCODE(t.address = maps) ENCODE(t.address = (void*)(1ull << 56)) ENCODE(t.address = (void*)(1ull << 57))
  ENCODE(t.rank = 0) ENCODE(t.rank = 5) ENCODE(t.rank = 6)
  ENCODE(t.type = 12) ENCODE(t.type = 13, t.box[0] = 32) ENCODE(t.type = 16)
  ENCODE(t.sizes[0] = 0) ENCODE(t.sizes[0] = 1ull << 32) ENCODE(t.sizes[1] = (1ull << 32) + 1)
  ENCODE(t.strides[0] = 0) ENCODE(t.strides[0] = 16) ENCODE(t.strides[0] = 136) ENCODE(t.strides[1] = 3)
  ENCODE(t.strides[0] = (1ull << 40) - 16) ENCODE(t.strides[0] = 1ull << 40)
  ENCODE(t.sizes[1] = 1, t.strides[0] = 3)
  ENCODE(t.box[0] = 0) ENCODE(t.box[1] = 0) ENCODE(t.box[0] = 12) ENCODE(t.box[0] = 256)
  ENCODE(t.box[0] = 264) ENCODE(t.box[1] = 257)
  ENCODE(t.steps[0] = 0) ENCODE(t.steps[0] = 8) ENCODE(t.steps[0] = 9) ENCODE(t.steps[1] = 0)
  ENCODE(t.steps[1] = 9)
  ENCODE(t.interleave = 1) ENCODE(t.rank = 3, t.interleave = 1) ENCODE(t.rank = 3, t.interleave = 2)
  ENCODE(t.rank = 3, t.interleave = 3) ENCODE(t.rank = 3, t.interleave = 2, t.address = data + 16)
  ENCODE(t.rank = 3, t.interleave = 2, t.strides[0] = 144) ENCODE(t.rank = 3, t.interleave = 1, t.box[0] = 4)
  ENCODE(t.rank = 3, t.interleave = 1, t.swizzle = 1, t.box[0] = 64)
  ENCODE(t.swizzle = 1) ENCODE(t.swizzle = 1, t.box[0] = 24) ENCODE(t.swizzle = 2, t.box[0] = 40)
  ENCODE(t.swizzle = 1, t.box[0] = 32, t.steps[0] = 2) ENCODE(t.swizzle = 3, t.box[0] = 72)
  ENCODE(t.swizzle = 3, t.address = data + 16) ENCODE(t.swizzle = 4) ENCODE(t.swizzle = 6) ENCODE(t.swizzle = 7)
  ENCODE(t.promotion = 3) ENCODE(t.promotion = 4)
  ENCODE(t.fill = 1) ENCODE(t.type = 7, t.fill = 1) ENCODE(t.type = 7, t.fill = 2)
      // clang-format on
      for (unsigned variant = 0; variant < 16; ++variant) {
    Tensor t{buffer.data, CU_TENSOR_MAP_DATA_TYPE_UINT32, 3};
    t.box[0] = 16, t.box[2] = 64;
    t.steps[0] = 1 + variant % 2, t.steps[1] = 1 + variant / 2 % 2 * 2;
    t.interleave = variant / 4 % 2, t.swizzle = variant / 8 * 3;
    for (t.box[1] = 256; t.box[1] > 0 && t.encode(maps) != CUDA_SUCCESS;) --t.box[1];
    std::printf("largest box with steps %u and %u, interleave %u, swizzle %u -> 16 x %u x 64\n",
                t.steps[0], t.steps[1], t.interleave, t.swizzle, t.box[1]);
  }
  const Tensor t{buffer.data};
  const auto map_at = [&](int offset) { return (CUtensorMap*)((char*)maps + offset); };
  SHOW(t.encode(map_at(16)));
  SHOW(t.encode(map_at(32)));
  SHOW(t.encode(map_at(64)));
  SHOW(t.encode(maps));
  SHOW(cuTensorMapReplaceAddress(maps, data + 16));
  SHOW(cuTensorMapReplaceAddress(maps, data + 8));
  SHOW(cuTensorMapReplaceAddress(maps, nullptr));
  SHOW(cuTensorMapReplaceAddress(map_at(16), data));
  ENCODE(t.rank = 3, t.interleave = 2)
  SHOW(cuTensorMapReplaceAddress(maps, data + 16));
  std::fflush(stdout);
  SHOW(cuTensorMapEncodeTiled(maps, {}, 1, data, t.sizes, nullptr, t.box, t.steps, {}, {}, {}, {}));
  std::fflush(stdout);
  CUcontext context = nullptr;
  cuCtxPopCurrent(&context);
  SHOW(t.encode(maps));
  SHOW(cuTensorMapReplaceAddress(maps, data));
  cuCtxPushCurrent(context);
}
