// Copies on which a GPU faults. Each needs a process of its own.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "reductions.cuh"

struct Attempt {
  enum How { load, store, local_map, plain_load, plain_store, multicast, reduce } how = load;
  unsigned rank = 2, offset = 0, type = 0;
  int operation = 0;
  Corner corner{};
  const void* map = nullptr;
  char* global = nullptr;
};

__global__ void attempt(const __grid_constant__ CUtensorMap argument, Attempt a) {
  __shared__ alignas(1024) char memory[4096];
  __shared__ std::uint64_t word;
  const unsigned tile = shared(memory) + a.offset, barrier = shared(&word);
  const CUtensorMap copy = argument;
  const void* map = a.how == a.local_map ? &copy : a.map != nullptr ? a.map : &argument;
  init(barrier);
  if (a.how == a.store) return store_box(a.rank, tile, map, a.corner);
  if (a.how == a.plain_store) {
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 128;", "l"(a.global), "r"(tile));
    return finish_stores();
  }
  if (a.how == a.plain_load) {
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 128, [%2];",
        "r"(tile), "l"(a.global), "r"(barrier));
  } else if (a.how == a.multicast) {
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1], 128, [%2], %3;",
        "r"(tile), "l"(a.global), "r"(barrier), "h"(short{3}));
  } else {
    load_box(a.rank, tile, map, a.corner, barrier);
  }
  receives(barrier, 128);
}

#define FAULT(name, ...) {"fault-" name, [](Attempt& a, CUtensorMap& map) { __VA_ARGS__; }}

inline const std::map<std::string, std::function<void(Attempt&, CUtensorMap&)>> faults{
    FAULT("tile-alignment", a.offset = 64),
    FAULT("tile-far-outside", a.offset = 1 << 16),
    FAULT("box-alignment", a.corner.at[0] = 3),
    FAULT("negative-store", a.how = a.store, a.corner.at[1] = -1),
    FAULT("rank", a.rank = 1),
    FAULT("local-map", a.how = a.local_map),
    FAULT("host-map", a.map = &map),
    FAULT("map-of-zeros", map = {}),
    FAULT("map-alignment", cudaMemcpy(a.global + 32, &map, 128, cudaMemcpyDefault),
          a.map = a.global + 32),
    FAULT("tensor-far-outside", cuTensorMapReplaceAddress(&map, a.global + (1ull << 34))),
    FAULT("plain-tile-alignment", a.how = a.plain_load, a.offset = 8),
    FAULT("plain-global-alignment", a.how = a.plain_store, a.global += 8),
    FAULT("multicast-mask", a.how = a.multicast),
    FAULT("and-of-s64", a.how = a.reduce, a.type = 5, a.operation = 5),
    FAULT("add-of-s64", a.how = a.reduce, a.type = 5),
    FAULT("add-of-u16", a.how = a.reduce, a.type = 1),
    FAULT("min-of-f32", a.how = a.reduce, a.type = 7, a.operation = 1),
    FAULT("inc-of-s32", a.how = a.reduce, a.type = 3, a.operation = 3),
    FAULT("xor-of-f32", a.how = a.reduce, a.type = 7, a.operation = 7),
};

inline void fault(const std::string& name) {
  const Buffer tensor(tile_bytes), tile(tile_bytes);
  CUtensorMap map;
  Tensor{tensor.data}.encode(&map);
  Attempt a{.global = tensor.data};
  faults.at(name)(a, map);
  if (a.how == a.reduce) {
    reduce_tensor(tensor, tile, a.type, a.operation);
  } else {
    attempt<<<1, 1>>>(map, a);
  }
  std::printf("%s -> %s\n", name.c_str(), cudaGetErrorName(cudaDeviceSynchronize()));
}
