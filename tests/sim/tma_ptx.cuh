// What the shapes for bulk copies share. Macros keep a finding on the shape's own line with -G too.
#pragma once

#include <cuda.h>

#include "cluster_ptx.cuh"

using Mbarrier = std::uint64_t;

#define INIT(barrier, count) \
  PTX("mbarrier.init.shared::cta.b64 [%0], %1;", "r"(shared_address(&(barrier))), "r"(count))
#define ARRIVE(barrier) \
  PTX("mbarrier.arrive.shared::cta.b64 _, [%0];", "r"(shared_address(&(barrier))))
#define ARRIVE_AND_EXPECT(barrier, bytes)                                                        \
  PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", "r"(shared_address(&(barrier))), \
      "r"(bytes))
#define WAIT(barrier, parity) WAIT_FOR_PHASE("", shared_address(&(barrier)), parity)
#define FENCE() PTX("fence.proxy.async;")
#define SYNC_CLUSTER() PTX("barrier.cluster.arrive; barrier.cluster.wait;")

#define BY_MBARRIER ".mbarrier::complete_tx::bytes"
#define LOAD(to, from, bytes, barrier)                                             \
  PTX("cp.async.bulk.shared::cluster.global" BY_MBARRIER " [%0], [%1], %2, [%3];", \
      "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(&(barrier))))
#define MULTICAST(to, from, bytes, barrier, mask)                                      \
  PTX("cp.async.bulk.shared::cluster.global" BY_MBARRIER                               \
      ".multicast::cluster [%0], [%1], %2, [%3], %4;",                                 \
      "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(&(barrier))), \
      "h"(short{mask}))
#define LOAD_BOX(to, map, x, y, barrier)                                                           \
  PTX("cp.async.bulk.tensor.2d.shared::cluster.global" BY_MBARRIER " [%0], [%1, {%2, %3}], [%4];", \
      "r"(shared_address(to)), "l"(map), "r"(x), "r"(y), "r"(shared_address(&(barrier))))
#define STORE(to, from, bytes)                                                \
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", "l"(to), \
      "r"(shared_address(from)), "r"(bytes))
#define STORE_BOX(map, x, y, from)                                                             \
  PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];", "l"(map), \
      "r"(x), "r"(y), "r"(shared_address(from)))
#define COMMIT() PTX("cp.async.bulk.commit_group;")
#define WAIT_FOR_READS(keep) PTX("cp.async.bulk.wait_group.read %0;", "n"(keep))
#define WAIT_FOR_STORES() PTX("cp.async.bulk.wait_group 0;")

#define GRID_CONSTANT const __grid_constant__

/// The start of most shapes: a tile of 64 ints, and an mbarrier that expects one arrival.
#define TILE_AND_BARRIER                \
  __shared__ alignas(128) int tile[64]; \
  __shared__ Mbarrier full;             \
  const int t = threadIdx.x;            \
  if (t == 0) INIT(full, 1);            \
  __syncthreads()

/// A matrix of ints with boxes of 8 by 8. The program is not linked with the driver.
inline CUtensorMap map_of(void* matrix, cuuint64_t rows, cuuint64_t columns,
                          CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
  decltype(&cuTensorMapEncodeTiled) encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", reinterpret_cast<void**>(&encode),
                                   12000, cudaEnableDefault);
  const cuuint64_t sizes[] = {columns, rows}, stride = columns * sizeof(int);
  const cuuint32_t box[] = {8, 8}, steps[] = {1, 1};
  CUtensorMap map{};
  encode(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, sizes, &stride, box, steps, {}, swizzle,
         {}, {});
  return map;
}
