// Multicast, and copies between the blocks of a cluster.

namespace halves_are_multicast {  // legal
enum Flaw { none, own_release_only, half_announced, no_meeting };

/// Each of two blocks sends half of a tile to both, four times.
template <Flaw Has>
__global__ void __cluster_dims__(2) share(const int* in, int* out) {
  constexpr Flaw flaw = fixed ? none : Has;
  __shared__ alignas(16) int tile[64];
  __shared__ Mbarrier full, empty;
  const int t = threadIdx.x, half = 32 * own_rank();
  if (t == 0) {
    INIT(full, 1);
    INIT(empty, flaw == own_release_only ? 1 : 2);
    PTX("fence.mbarrier_init.release.cluster;");
  }
  __syncthreads();
  if (flaw != no_meeting) PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  for (int i = 0; i < 4; ++i) {
    if (t == 0) {
      WAIT(empty, (i + 1) % 2);
      ARRIVE_AND_EXPECT(full, flaw == half_announced ? 128 : 256);
      MULTICAST(tile + half, in + 64 * i + half, 128, full, 3);  // here
    }
    WAIT(full, i % 2);
    out[global_index()] += tile[t];
    __syncthreads();
    if (t < 2 && (flaw != own_release_only || t == own_rank()))
      PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];", "r"(address_in(t, &empty)));
  }
  SYNC_CLUSTER();
}

template <Flaw Has>
void launch() {
  int* out = zeros(128);
  share<Has><<<2, 64>>>(counting(256), out);
  EXPECT(fetch(out + 63) == 4 * 63 + 6 * 64 && fetch(out + 64) == 6 * 64);
}
PROGRAM { launch<none>(); }
}  // namespace halves_are_multicast

namespace multicast_does_not_wait_for_the_peers_release {  // missing-wait
PROGRAM { halves_are_multicast::launch<halves_are_multicast::own_release_only>(); }
}  // namespace multicast_does_not_wait_for_the_peers_release

namespace block_announces_only_its_own_half {  // missing-wait
PROGRAM { halves_are_multicast::launch<halves_are_multicast::half_announced>(); }
}  // namespace block_announces_only_its_own_half

namespace multicast_begins_before_the_cluster_has_met {  // sync
PROGRAM { halves_are_multicast::launch<halves_are_multicast::no_meeting>(); }
}  // namespace multicast_begins_before_the_cluster_has_met

namespace sender_ends_while_its_copy_runs {  // missing-wait
__global__ void __cluster_dims__(2) kernel(int* out) {
  TILE_AND_BARRIER;
  if (own_rank() == 0) tile[t] = t;
  FENCE();
  SYNC_CLUSTER();
  if (own_rank() == 0 && t == 0) {
    PTX("cp.async.bulk.shared::cluster.shared::cta" BY_MBARRIER " [%0], [%1], 256, [%2];",  // here
        "r"(address_in(1, tile)), "r"(shared_address(tile)), "r"(address_in(1, &full)));    // here
  } else if (own_rank() == 1) {
    if (t == 0) ARRIVE_AND_EXPECT(full, 256);
    WAIT(full, 0);
    out[t] = tile[t];
  }
  if (fixed) SYNC_CLUSTER();
}
PROGRAM {
  int* out = unset(64);
  kernel<<<2, 64>>>(out);
  EXPECT(fetch(out + 63) == 63);
}
}  // namespace sender_ends_while_its_copy_runs

namespace words_are_read_before_they_arrive {  // missing-wait
__global__ void __cluster_dims__(2) kernel(int* out) {
  TILE_AND_BARRIER;
  if (t == 0) ARRIVE_AND_EXPECT(full, 256);
  SYNC_CLUSTER();
  const unsigned peer = 1 - own_rank();
  PTX("st.async.weak.shared::cluster" BY_MBARRIER ".b32 [%0], %1, [%2];",
      "r"(address_in(peer, tile + t)), "r"(global_index()), "r"(address_in(peer, &full)));
  if (fixed) WAIT(full, 0);
  if (!fixed) SYNC_CLUSTER();
  out[global_index()] = tile[t];  // here
}
PROGRAM {
  int* out = unset(128);
  kernel<<<2, 64>>>(out);
  EXPECT(fetch(out + 63) == 127);
}
}  // namespace words_are_read_before_they_arrive
