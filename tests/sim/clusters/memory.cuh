namespace places_in_the_cluster {  // legal
__global__ void kernel(int* out) {
  const cg::cluster_group cluster = cg::this_cluster();
  const dim3 at = cluster.block_index(), size = cluster.dim_blocks();
  const dim3 index = __clusterIdx(), count = __clusterGridDimInClusters();
  int* mine = out + 6 * ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x);
  mine[0] = at.x * 100 + at.y * 10 + at.z;
  mine[1] = size.x * 100 + size.y * 10 + size.z;
  mine[2] = index.x * 100 + index.y * 10 + index.z;
  mine[3] = count.x * 100 + count.y * 10 + count.z;
  mine[4] = cluster.block_rank() * 100 + cluster.num_blocks();
  mine[5] = __clusterDimIsSpecified();
  cluster.sync();
}
PROGRAM {
  int* out = unset(6 * 6 * 4 * 2);
  const int* last_of_row = out + 6 * ((1 * 4 + 2) * 6 + 5);  // Block (5, 2, 1)
  const auto holds = [&](std::vector<int> values) {
    for (int i = 0; i < 6; ++i) EXPECT(fetch(last_of_row + i) == values[i]);
  };
  launch_in_clusters(kernel, {6, 4, 2}, {2, 2, 2}, 1, 0, out);
  holds({101, 222, 210, 321, 508, 1});
  launch_in_clusters(kernel, {6, 4, 2}, {3, 2, 1}, 1, 0, out);
  holds({200, 321, 111, 222, 206, 1});
  kernel<<<dim3(6, 4, 2), 1>>>(out);
  holds({0, 111, 521, 642, 1, 0});
}
}  // namespace places_in_the_cluster

namespace pointers_to_peers {  // legal
__global__ void __cluster_dims__(4) kernel(int* out) {
  __shared__ int value;
  __shared__ int* from_peer;
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned next = (own_rank() + 1) % 4;
  value = blockIdx.x;
  cluster.sync();
  *cluster.map_shared_rank(&from_peer, next) = &value;
  cluster.sync();
  int* mine = out + 6 * blockIdx.x;
  mine[0] = *from_peer;
  mine[1] = cluster.query_shared_rank(from_peer);
  mine[2] = __isShared(from_peer);
  mine[3] = __isClusterShared(from_peer);
  mine[4] = cluster.map_shared_rank(from_peer, own_rank()) == &value;
  mine[5] =
      __cvta_shared_to_generic(address_in(next, &value)) == cluster.map_shared_rank(&value, next);
  cluster.sync();
}
PROGRAM {
  int* out = unset(6 * 8);
  kernel<<<8, 1>>>(out);
  const int expected[] = {7, 3, 0, 1, 1, 1};
  for (int i = 0; i < 6; ++i) EXPECT(fetch(out + 6 * 4 + i) == expected[i]);
}
}  // namespace pointers_to_peers

namespace atomics_of_floats_on_a_peer {  // legal
__global__ void __cluster_dims__(2) kernel(unsigned long long* out) {
  __shared__ float sums[2];
  __shared__ double wide;
  const cg::cluster_group cluster = cg::this_cluster();
  sums[0] = sums[1] = wide = 0;
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(sums, own_rank() ^ 1), 1e-40f);
  atomicAdd(cluster.map_shared_rank(sums + 1, own_rank() ^ 1), __int_as_float(0x7fc12345));
  atomicAdd(cluster.map_shared_rank(&wide, own_rank() ^ 1),
            __longlong_as_double(0x7ff0000000012345));
  cluster.sync();
  out[0] = __float_as_int(sums[0]);
  out[1] = __float_as_int(sums[1]);
  out[2] = __double_as_longlong(wide);
}
PROGRAM {
  auto* out = unset<unsigned long long>(3);
  kernel<<<2, 1>>>(out);
  EXPECT(fetch(out) == 0x116c2);
  EXPECT(fetch(out + 1) == 0x7fffffff);
  EXPECT(fetch(out + 2) == 0x7ff8000000012345);
}
}  // namespace atomics_of_floats_on_a_peer

namespace histogram_begins_before_its_peers {  // sync
__global__ void kernel(const int* in, int n, int* bins, int bins_in_block) {
  extern __shared__ int part[];
  const cg::cluster_group cluster = cg::this_cluster();
  for (int bin = threadIdx.x; bin < bins_in_block; bin += blockDim.x) part[bin] = 0;
  fixed ? cluster.sync() : __syncthreads();
  for (int i = global_index(); i < n; i += gridDim.x * blockDim.x) {
    const int bin = in[i] * 7 % (bins_in_block * cluster.num_blocks());
    int* owner = cluster.map_shared_rank(part, bin / bins_in_block);
    atomicAdd(owner + bin % bins_in_block, 1);  // here
  }
  cluster.sync();
  for (int bin = threadIdx.x; bin < bins_in_block; bin += blockDim.x)
    atomicAdd(bins + own_rank() * bins_in_block + bin, part[bin]);
}
PROGRAM {
  int* bins = zeros(160);
  cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  launch_in_clusters(kernel, 48, 16, 64, 10 * sizeof(int), counting(8000), 8000, bins, 10);
  for (int bin = 0; bin < 160; bin += 13) EXPECT(fetch(bins + bin) == 50);
}
}  // namespace histogram_begins_before_its_peers

namespace block_exits_before_it_is_read {  // sync
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int tile[64];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = global_index();
  cluster.sync();
  const int* first = cluster.map_shared_rank(tile, 0);
  if (own_rank() == 1) out[global_index()] = first[threadIdx.x];  // here
  if (fixed) cluster.sync();
}
PROGRAM {
  int* out = unset(256);
  kernel<<<4, 64>>>(out);
  EXPECT(fetch(out + 255) == 191);
}
}  // namespace block_exits_before_it_is_read

namespace block_happens_to_exit_after_it_is_read {  // sync
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int tile[64];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = global_index();
  cluster.sync();
  const int* second = cluster.map_shared_rank(tile, 1);
  if (own_rank() == 0) out[global_index()] = second[threadIdx.x];  // here
  for (int i = 0; own_rank() == 1 && i < 100; ++i) __nanosleep(1);
  if (fixed) PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
}
PROGRAM {
  int* out = unset(256);
  kernel<<<4, 64>>>(out);
  EXPECT(fetch(out + 191) == 255);
}
}  // namespace block_happens_to_exit_after_it_is_read

namespace block_index_used_as_rank {  // out-of-bounds
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int value;
  const cg::cluster_group cluster = cg::this_cluster();
  value = blockIdx.x;
  cluster.sync();
  out[blockIdx.x] =
      *cluster.map_shared_rank(&value, (fixed ? own_rank() : blockIdx.x) ^ 1);  // here
  cluster.sync();
}
PROGRAM { kernel<<<4, 1>>>(unset(4)); }
}  // namespace block_index_used_as_rank

namespace launch_lacks_its_clusters {  // out-of-bounds
__global__ void kernel(int* out) {
  __shared__ int value;
  const cg::cluster_group cluster = cg::this_cluster();
  value = blockIdx.x;
  cluster.sync();
  out[blockIdx.x] = *cluster.map_shared_rank(&value, own_rank() ^ 1);  // here
  cluster.sync();
}
PROGRAM { fixed ? launch_in_clusters(kernel, 4, 2, 1, 0, unset(4)) : kernel<<<4, 1>>>(unset(4)); }
}  // namespace launch_lacks_its_clusters

namespace read_past_a_peers_array {  // out-of-bounds
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int tile[32];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = 1;
  cluster.sync();
  const int* other = cluster.map_shared_rank(tile, own_rank() ^ 1);
  out[global_index()] = other[threadIdx.x + (fixed ? 0 : 1)];  // here
  cluster.sync();
}
PROGRAM { kernel<<<2, 32>>>(unset(64)); }
}  // namespace read_past_a_peers_array

namespace peer_set_only_half {  // uninitialized
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int tile[64], relayed[64];
  const cg::cluster_group cluster = cg::this_cluster();
  if (fixed || own_rank() == 0 || threadIdx.x < 32) tile[threadIdx.x] = 1;
  cluster.sync();
  cluster.map_shared_rank(relayed, own_rank() ^ 1)[threadIdx.x] = tile[63 - threadIdx.x];  // here
  cluster.sync();
  out[global_index()] = relayed[threadIdx.x] + 1;
}
PROGRAM { kernel<<<2, 64>>>(unset(128)); }
}  // namespace peer_set_only_half

namespace block_barrier_between_peers {  // race
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int tile[64];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = 0;
  cluster.sync();
  cluster.map_shared_rank(tile, own_rank() ^ 1)[threadIdx.x] = 1;  // here
  fixed ? cluster.sync() : __syncthreads();
  out[global_index()] = tile[threadIdx.x];
  cluster.sync();
}
PROGRAM { kernel<<<2, 64>>>(unset(128)); }
}  // namespace block_barrier_between_peers

namespace tile_overwritten_while_a_peer_reads {  // race
__global__ void __cluster_dims__(4) kernel(int* out) {
  __shared__ int tile[64];
  const cg::cluster_group cluster = cg::this_cluster();
  int sum = 0;
  for (int step = 0; step < 3; ++step) {
    tile[threadIdx.x] = step + own_rank();  // here
    cluster.sync();
    for (int rank = 0; rank < 4; ++rank) sum += cluster.map_shared_rank(tile, rank)[threadIdx.x];
    fixed ? cluster.sync() : __syncthreads();
  }
  out[global_index()] = sum;
  cluster.sync();
}
PROGRAM {
  int* out = unset(768);
  kernel<<<12, 64>>>(out);
  EXPECT(fetch(out + 767) == 30);
}
}  // namespace tile_overwritten_while_a_peer_reads

namespace peers_address_in_a_load_for_the_block {  // invalid-pointer
__global__ void __cluster_dims__(2) kernel(int* out) {
  __shared__ int value;
  value = blockIdx.x;
  cg::this_cluster().sync();
  const unsigned address = address_in(own_rank() ^ 1, &value);
  int other;
  if (fixed) asm volatile("ld.shared::cluster.s32 %0, [%1];" : "=r"(other) : "r"(address));
  if (!fixed) asm volatile("ld.shared.s32 %0, [%1];" : "=r"(other) : "r"(address));  // here
  out[blockIdx.x] = other;
  cg::this_cluster().sync();
}
PROGRAM {
  int* out = unset(2);
  kernel<<<2, 1>>>(out);
  EXPECT(fetch(out) == 1);
}
}  // namespace peers_address_in_a_load_for_the_block
