namespace block_atomic_on_a_peer {  // race
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int count;
  count = 0;
  cg::this_cluster().sync();
  const unsigned first = address_in(0, &count);
  if (fixed) PTX("red.relaxed.cluster.shared::cluster.add.s32 [%0], 1;", "r"(first));
  if (!fixed) PTX("red.relaxed.cta.shared::cluster.add.s32 [%0], 1;", "r"(first));  // here
  cg::this_cluster().sync();
  out[blockIdx.x] = count;
}
PROGRAM {
  int* out = unset(2);
  kernel<<<2, 64>>>(out);
  EXPECT(fetch(out) == 128);
}
}  // namespace block_atomic_on_a_peer

namespace cluster_atomic_between_clusters {  // race
__global__ void __cluster_dims__(2) kernel(int* counts) {
  int* count = counts + (fixed ? blockIdx.x / 2 : 0);
  PTX("red.relaxed.cluster.add.s32 [%0], 1;", "l"(count));  // here
}
PROGRAM {
  int* counts = zeros(2);
  kernel<<<4, 64>>>(counts);
  EXPECT(fetch(counts + 1) == 128);
}
}  // namespace cluster_atomic_between_clusters

namespace cluster_fence_between_clusters {  // race
__global__ void __cluster_dims__(2) kernel(int* data, volatile int* flag, int* out) {
  if (blockIdx.x == 0) {
    *data = 7;  // here
    PTX("fence.acq_rel.cluster;");
    *flag = 1;
  } else if (blockIdx.x == (fixed ? 1 : 2)) {
    while (*flag == 0) {
    }
    PTX("fence.acq_rel.cluster;");
    *out = *data;
  }
}
PROGRAM {
  int* out = unset(1);
  kernel<<<4, 1>>>(zeros(1), zeros(1), out);
  EXPECT(fetch(out) == 7);
}
}  // namespace cluster_fence_between_clusters

namespace block_fence_before_a_peers_flag {  // race
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int data;
  __shared__ volatile int flag;
  const cg::cluster_group cluster = cg::this_cluster();
  flag = 0;
  cluster.sync();
  if (own_rank() == 1) {
    *cluster.map_shared_rank(&data, 0) = 7;  // here
    fixed ? __threadfence_cluster() : __threadfence_block();
    PTX("st.volatile.shared::cluster.s32 [%0], 1;", "r"(address_in(0, const_cast<int*>(&flag))));
    return;
  }
  while (flag == 0) {
  }
  __threadfence_cluster();
  *out = data;
}
PROGRAM {
  int* out = unset(1);
  kernel<<<2, 1>>>(out);
  EXPECT(fetch(out) == 7);
}
}  // namespace block_fence_before_a_peers_flag

namespace mbarrier_of_block_scope_passes_data {  // race
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int tile[64];
  __shared__ unsigned long long full;
  const cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) PTX("mbarrier.init.shared.b64 [%0], 64;", "r"(shared_address(&full)));
  cluster.sync();
  cluster.map_shared_rank(tile, own_rank() ^ 1)[threadIdx.x] = global_index();  // here
  const unsigned theirs = address_in(own_rank() ^ 1, &full);
  if (fixed) PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", "r"(theirs));
  if (!fixed) PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];", "r"(theirs));
  WAIT_FOR_PHASE(".acquire.cluster", shared_address(&full), 0);
  out[global_index()] = tile[63 - threadIdx.x];
}
PROGRAM {
  int* out = unset(128);
  kernel<<<2, 64>>>(out);
  EXPECT(fetch(out) == 127);
}
}  // namespace mbarrier_of_block_scope_passes_data

// Warp 0 of each block fills its half of a slot in both blocks. Warp 1 reads the slot, and frees it
// with an arrival of the default scope, as CUTLASS does.
namespace pipeline_ends_without_its_tail {  // sync
constexpr int slots = 2, steps = 7;
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int ring[slots][64];
  __shared__ unsigned long long full[slots], empty[slots];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < slots) {
    PTX("mbarrier.init.shared.b64 [%0], 64;", "r"(shared_address(full + lane)));
    PTX("mbarrier.init.shared.b64 [%0], 2;", "r"(shared_address(empty + lane)));
  }
  PTX("fence.mbarrier_init.release.cluster;");
  PTX("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
  if (threadIdx.x < 32) {
    for (int step = 0; step < steps + (fixed ? slots : 0); ++step) {
      const int slot = step % slots;
      WAIT_FOR_PHASE("", shared_address(empty + slot), step / slots % 2 ^ 1);
      for (unsigned rank = 0; rank < 2 && step < steps; ++rank) {
        PTX("st.shared::cluster.s32 [%0], %1;",
            "r"(address_in(rank, &ring[slot][32 * own_rank() + lane])), "r"(step + own_rank()));
        PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];",
            "r"(address_in(rank, full + slot)));
      }
    }
    return;
  }
  int sum = 0;
  for (int step = 0; step < steps; ++step) {
    const int slot = step % slots;
    WAIT_FOR_PHASE(".acquire.cluster", shared_address(full + slot), step / slots % 2);
    sum += ring[slot][lane] + ring[slot][63 - lane];
    __syncwarp();
    const unsigned freed = address_in(lane % 2, empty + slot);
    if (lane < 2) PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];", "r"(freed));  // here
  }
  out[32 * blockIdx.x + lane] = sum;
}
PROGRAM {
  int* out = unset(128);
  kernel<<<4, 64>>>(out);
  EXPECT(fetch(out + 127) == 49);
}
}  // namespace pipeline_ends_without_its_tail
