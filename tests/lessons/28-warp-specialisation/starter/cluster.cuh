// What a block needs to know of its cluster.
#pragma once

// This block's number in its cluster, from 0.
__device__ inline unsigned rank_in_cluster() { return __clusterRelativeBlockRank(); }

// Like __syncthreads(), for all threads of all blocks of the cluster.
__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}
