// How the engine runs clusters. The folder `clusters` has what the checks find in them.

#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <set>

#include "sim/launch.hpp"

namespace course::sim {
namespace {

/// Each block of a 2 by 2 cluster reads the grid index of the block of the next rank from that
/// block's shared memory, and stores it at its own index of `out`.
constexpr auto neighbours_ptx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 out) {
.reg .b32 %x, %y, %width, %index, %rank, %theirs;
.reg .b64 %to;
.shared .align 4 .b32 mine;
mov.u32 %x, %ctaid.x;
mov.u32 %y, %ctaid.y;
mov.u32 %width, %nctaid.x;
mad.lo.u32 %index, %y, %width, %x;
st.shared.u32 [mine], %index;
barrier.cluster.arrive;
barrier.cluster.wait;
mov.u32 %rank, %cluster_ctarank;
add.u32 %rank, %rank, 1;
and.b32 %rank, %rank, 3;
mapa.shared::cluster.u32 %theirs, mine, %rank;
ld.shared::cluster.u32 %theirs, [%theirs];
ld.param.u64 %to, [out];
mad.wide.u32 %to, %index, 4, %to;
st.global.u32 [%to], %theirs;
barrier.cluster.arrive;
barrier.cluster.wait;
ret;
})";

struct Neighbours {
  static constexpr std::uint32_t width = 100, height = 60, blocks = width * height;

  LaunchResult start(Launch launch) {
    launch.kernel = module.kernel("k");
    launch.grid = {width, height};
    launch.cluster = Dim3{2, 2};
    launch.arguments = std::as_bytes(std::span(&out.address, 1));
    return run(launch, memory);
  }

  /// Ranks count along x, and then along y.
  static std::uint32_t next_of(std::uint32_t block) {
    if (block % 2 == 0) return block + 1;
    return block / width % 2 == 0 ? block - 1 + width : block - 1 - width;
  }
  [[nodiscard]] bool has_read_next(std::uint32_t block) const {
    std::uint32_t read = 0;
    std::memcpy(&read, out.data + 4 * block, sizeof read);
    return read == next_of(block);
  }

  Memory memory;
  LoadedModule module{{neighbours_ptx}, memory};
  Allocation& out = *memory.allocate(4 * blocks, MemoryKind::device);
};

TEST_CASE("clusters stay whole when a launch is spread over cores") {
  Neighbours kernel;
  CHECK(kernel.start({.cores = 3}).findings.empty());
  std::uint32_t right = 0;
  for (std::uint32_t block = 0; block < Neighbours::blocks; ++block)
    right += kernel.has_read_next(block) ? 1 : 0;
  CHECK(right == Neighbours::blocks);
}

TEST_CASE("a sample takes whole clusters, with the first block and the last") {
  Neighbours kernel;
  const LaunchResult result = kernel.start({.want_profile = true, .sampling = Sampling{}});
  CHECK(result.findings.empty());
  std::set<std::uint64_t> sampled;
  for (const SampledBlock& block : result.profile->sample.blocks) {
    sampled.insert(block.index);
    CHECK(block.ending == SampledBlock::Ending::finished);
    CHECK(block.buffers.at(kernel.out.address).written == 4);
    CHECK(kernel.has_read_next(block.index));
  }
  CHECK(sampled.size() == Sampling{}.blocks);
  CHECK(sampled.contains(0));
  CHECK(sampled.contains(Neighbours::blocks - 1));
  for (const std::uint64_t block : sampled) CHECK(sampled.contains(Neighbours::next_of(block)));
}

}  // namespace
}  // namespace course::sim
