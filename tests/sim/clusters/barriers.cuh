namespace threads_return_before_the_cluster_meets {  // legal
__global__ void __cluster_dims__(4) kernel(int* out) {
  __shared__ int tile[96];
  const cg::cluster_group cluster = cg::this_cluster();
  if (own_rank() == 3 || threadIdx.x >= 40) return;
  tile[threadIdx.x] = global_index();
  auto token = cluster.barrier_arrive();
  const int* next = cluster.map_shared_rank(tile, (own_rank() + 1) % 3);
  cluster.barrier_wait(std::move(token));
  out[global_index()] = next[39 - threadIdx.x];
  cluster.sync();
}
PROGRAM {
  int* out = unset(384);
  kernel<<<4, 96>>>(out);
  EXPECT(fetch(out + 1) == 96 + 38);
}
}  // namespace threads_return_before_the_cluster_meets

namespace only_one_block_calls_the_barrier {  // api-misuse
__global__ void __cluster_dims__(2) kernel(int* out) {
  if (fixed || own_rank() == 0) cg::this_cluster().sync();  // here
  out[global_index()] = 1;
}
PROGRAM { kernel<<<2, 64>>>(unset(128)); }
}  // namespace only_one_block_calls_the_barrier

namespace one_warp_skips_the_cluster_barrier {  // sync
__global__ void __cluster_dims__(2) kernel(int* out) {
  if (fixed || threadIdx.x < 32) cg::this_cluster().sync();  // here
  out[global_index()] = 1;
  __syncthreads();
}
PROGRAM { kernel<<<2, 64>>>(unset(128)); }
}  // namespace one_warp_skips_the_cluster_barrier

namespace cluster_barrier_inside_a_bounds_guard {  // sync
__global__ void __cluster_dims__(2) kernel(int* out, int n) {
  __shared__ int tile[32];
  const bool inside = global_index() < n;
  if (inside) {
    tile[threadIdx.x] = 1;
    if (!fixed) cg::this_cluster().sync();  // here
  }
  if (fixed) cg::this_cluster().sync();
  for (int i = threadIdx.x; i < n; i += 32) atomicAdd(out + i, 1);
}
PROGRAM { kernel<<<2, 32>>>(zeros(50), 50); }
}  // namespace cluster_barrier_inside_a_bounds_guard

namespace one_lane_waits_for_the_cluster {  // sync
__global__ void __cluster_dims__(2) kernel(int* out) {
  PTX("barrier.cluster.arrive;");
  if (fixed || threadIdx.x == 0) PTX("barrier.cluster.wait;");  // here
  __syncthreads();
  out[global_index()] = 1;
}
PROGRAM { kernel<<<2, 32>>>(unset(64)); }
}  // namespace one_lane_waits_for_the_cluster

namespace peer_spins_while_the_cluster_waits {  // sync
__global__ void __cluster_dims__(2) kernel(volatile int* flag) {
  const bool sets = own_rank() == 0;
  if (fixed && sets) *flag = 1;
  while (!sets && *flag == 0) {  // here
  }
  cg::this_cluster().sync();
  if (!fixed && sets) *flag = 1;
}
PROGRAM { kernel<<<2, 1>>>(zeros(1)); }
}  // namespace peer_spins_while_the_cluster_waits

namespace second_arrival_before_the_wait {  // sync
__global__ void __cluster_dims__(2) kernel(int* out) {
  PTX("barrier.cluster.arrive.aligned;");  // here
  out[global_index()] = 1;
  if (fixed) PTX("barrier.cluster.wait.aligned;");
  cg::this_cluster().sync();  // here
}
PROGRAM { kernel<<<2, 64>>>(unset(128)); }
}  // namespace second_arrival_before_the_wait

namespace wait_with_no_arrival {  // sync
__global__ void __cluster_dims__(2) kernel(int* out) {
  if (fixed) PTX("barrier.cluster.arrive;");
  PTX("barrier.cluster.wait;");  // here
  out[global_index()] = 1;
}
PROGRAM { kernel<<<2, 64>>>(unset(128)); }
}  // namespace wait_with_no_arrival

namespace store_between_arrival_and_wait {  // race
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int tile[32];
  const cg::cluster_group cluster = cg::this_cluster();
  if (fixed) tile[threadIdx.x] = 1;
  cluster.barrier_arrive();
  if (!fixed) tile[threadIdx.x] = 1;  // here
  cluster.barrier_wait();
  out[global_index()] = cluster.map_shared_rank(tile, own_rank() ^ 1)[threadIdx.x];  // here
  cluster.sync();
}
PROGRAM { kernel<<<2, 32>>>(unset(64)); }
}  // namespace store_between_arrival_and_wait

namespace relaxed_arrival_without_a_fence {  // race
__global__ void __cluster_dims__(2) kernel(int* data, int* out) {
  data[global_index()] = blockIdx.x;  // here
  if (fixed) PTX("fence.acq_rel.cluster;");
  PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  out[global_index()] = data[global_index() ^ 32];
}
PROGRAM {
  int* out = unset(128);
  kernel<<<4, 32>>>(zeros(128), out);
  EXPECT(fetch(out + 127) == 2);
}
}  // namespace relaxed_arrival_without_a_fence

namespace cluster_barrier_for_the_whole_grid {  // race
__global__ void __cluster_dims__(2) kernel(int* data, int* out) {
  data[global_index()] = blockIdx.x;  // here
  cg::this_cluster().sync();
  out[global_index()] = data[global_index() ^ (fixed ? 32 : 64)];
}
PROGRAM { kernel<<<4, 32>>>(zeros(128), unset(128)); }
}  // namespace cluster_barrier_for_the_whole_grid
