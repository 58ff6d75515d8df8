// Copies between the blocks of a cluster. Rank 1 sends, and each block saves its tile.
#pragma once

#include "reductions.cuh"

// clang-format off
#define PEER_REDUCTIONS(X) \
  X("add.u32") X("add.u64") X("min.s32") X("max.u32") X("inc.u32") X("dec.u32") X("and.b32") X("xor.b32")
// clang-format on

__device__ inline unsigned in_rank(unsigned address, unsigned rank) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

/// Returns the bytes that each receiver is to expect. Those are the ranks 0 and 3.
__device__ inline unsigned send(int which, bool sends, const CUtensorMap* map, const char* global,
                                unsigned tile, unsigned barrier) {
  const unsigned short mask = 0b1001;
  const std::uint64_t wide = 0x8000000180000001;
  const auto to_both = [&](unsigned bytes, auto begin) {
    for (unsigned rank = 0; rank < 4 && sends; rank += 3)
      begin(in_rank(tile + 256, rank), in_rank(barrier, rank));
    return bytes;
  };
#define COMPLETES ".mbarrier::complete_tx::bytes"
#define TO_BOTH(bytes, text)                                                  \
  if (which-- == 0)                                                           \
    return to_both(bytes, [&](unsigned to, unsigned at) {                     \
      PTX(text, "r"(to), "r"(at), "r"(tile), "r"(unsigned(wide)), "l"(wide)); \
    });
  if (which-- == 0) {
    if (sends) {
      PTX("{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;"
          "  cp.async.bulk.shared::cluster.global" COMPLETES
          ".multicast::cluster.L2::cache_hint"
          "  [%0], [%1], 528, [%2], %3, policy; }",
          "r"(tile + 16), "l"(global + 48), "r"(barrier), "h"(mask));
    }
    return 528;
  }
  if (which-- == 0) {
    if (sends) {
      PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COMPLETES
          ".multicast::cluster"
          " [%0], [%1, {%4, %5}], [%2], %3;",
          "r"(tile + 128), "l"(map), "r"(barrier), "h"(mask), "r"(56), "r"(-1));
    }
    return 128;
  }
  TO_BOTH(1040, "cp.async.bulk.shared::cluster.shared::cta" COMPLETES " [%0], [%2], 1040, [%1];")
  TO_BOTH(4, "st.async.weak.shared::cluster" COMPLETES ".b32 [%0 + 4], %3, [%1];")
  TO_BOTH(16, "st.async.weak.shared::cluster" COMPLETES ".v4.b32 [%0], {%3, %3, %3, %3}, [%1];")
  TO_BOTH(16, "st.async.weak.shared::cluster" COMPLETES ".v2.b64 [%0], {%4, %4}, [%1];")
  TO_BOTH(4, "red.async.relaxed.cluster.shared::cluster" COMPLETES ".min.s32 [%0], %3, [%1];")
  TO_BOTH(8, "red.async.relaxed.cluster.shared::cluster" COMPLETES ".add.u64 [%0], %4, [%1];")
#define REDUCE_IN_PEER(name)                                                         \
  TO_BOTH(512, "cp.reduce.async.bulk.shared::cluster.shared::cta" COMPLETES "." name \
               " [%0], [%2], 512, [%1];")
  PEER_REDUCTIONS(REDUCE_IN_PEER)
  return 0;
}

__global__ void __cluster_dims__(4)
    exchange(const __grid_constant__ CUtensorMap map, int which, const char* global, char* saved) {
  __shared__ alignas(1024) char tile[tile_bytes];
  __shared__ std::uint64_t barrier;
  saved += blockIdx.x * tile_bytes;
  if (threadIdx.x == 0) init(shared(&barrier));
  copy_tile(tile, saved);
  PTX("barrier.cluster.arrive; barrier.cluster.wait;");
  if (threadIdx.x == 0) {
    const unsigned bytes =
        send(which, blockIdx.x == 1, &map, global, shared(tile), shared(&barrier));
    if (blockIdx.x % 3 == 0 && !receives(shared(&barrier), bytes)) printf("not %u bytes\n", bytes);
  }
  copy_tile(saved, tile);
  PTX("barrier.cluster.arrive; barrier.cluster.wait;");
}

inline void peers() {
  const Buffer tensor(1024), tiles(4 * tile_bytes);
  CUtensorMap map;
  Tensor{tensor.data}.encode(&map);
  int which = 0;
  for (const char* name :
       {"multicast", "tensor multicast", "copy", "st.async.b32", "st.async.v4.b32",
        "st.async.v2.b64", "red.async.min.s32", "red.async.add.u64", PEER_REDUCTIONS(NAME)}) {
    exchange<<<4, 128>>>(map, which++, tensor.data, tiles.data);
    std::printf("%s -> %08x\n", name, tiles.hash());
    tiles.restore();
  }
}
