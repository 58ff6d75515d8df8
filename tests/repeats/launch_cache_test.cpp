// What the cache replays, what it must not, and how much it keeps.

#include "sim/replay/launch_cache.hpp"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <string>

#include "sim/machine/observer.hpp"

namespace course::sim {
namespace {

/// Each thread spins for a while, and then runs `extra` and stores `in[thread] + 1` to
/// `out[thread]`.
std::string increment_ptx(const std::string& extra) {
  return R"(.version 8.0
.target sm_75
.address_size 64
.extern .func free(.param .b64 block);
.visible .entry k(.param .u64 out, .param .u64 in) {
.reg .pred %p;
.reg .b32 %t, %value, %turn, %spare;
.reg .b64 %to, %from;
mov.u32 %turn, 0;
again:
add.u32 %turn, %turn, 1;
setp.lt.u32 %p, %turn, 20000;
@%p bra again;
)" + extra +
         R"(
mov.u32 %t, %tid.x;
ld.param.u64 %to, [out];
ld.param.u64 %from, [in];
mad.wide.u32 %to, %t, 4, %to;
mad.wide.u32 %from, %t, 4, %from;
ld.global.u32 %value, [%from];
add.u32 %value, %value, 1;
st.global.u32 [%to], %value;
ret;
})";
}

struct Increment {
  static constexpr std::uint32_t threads = 32, bytes = 4 * threads;

  explicit Increment(const std::string& extra = "") : module({increment_ptx(extra)}, memory) {}

  Allocation& zeros(std::size_t size = bytes) {
    Allocation& buffer = *memory.allocate(size, MemoryKind::device);
    fill(buffer, 0, std::byte{0}, size);
    return buffer;
  }
  LaunchResult repeat(int times, const Allocation& to, const Allocation& from, Launch launch = {}) {
    const std::array arguments{to.address, from.address};
    launch.kernel = module.kernel("k");
    launch.block = {threads};
    launch.arguments = std::as_bytes(std::span(arguments));
    cache.forget_contents();
    for (; times > 1; --times) cache.run(launch);
    return cache.run(launch);
  }

  Memory memory;
  LoadedModule module;
  LaunchCache cache{memory};
  Allocation &in = zeros(), &out = zeros();
};

std::uint32_t first_word(const Allocation& buffer) {
  std::uint32_t word = 0;
  std::memcpy(&word, buffer.data, sizeof word);
  return word;
}

}  // namespace

TEST_CASE("a launch is replayed until one byte of its input changes") {
  Increment kernel;
  kernel.repeat(20, kernel.out, kernel.in);
  const std::uint64_t replays = kernel.cache.replays();
  CHECK(replays > 10);
  kernel.in.data[0] = std::byte{41};
  kernel.repeat(1, kernel.out, kernel.in);
  CHECK(kernel.cache.replays() == replays);
  CHECK(first_word(kernel.out) == 42);
}

TEST_CASE("a replay writes an output again that has been cleared, and marks it as written") {
  Increment kernel;
  for (int round = 0; round < 20; ++round) {
    fill(kernel.out, 0, std::byte{0}, Increment::bytes);
    kernel.out.written.unmark(0, Increment::bytes);
    kernel.repeat(1, kernel.out, kernel.in);
    CHECK(first_word(kernel.out) == 1);
    CHECK(kernel.out.written.all(0, Increment::bytes));
  }
  CHECK(kernel.cache.replays() > 10);
}

TEST_CASE("a kernel that updates its input is simulated every time, and little is kept of it") {
  Increment kernel;
  kernel.repeat(100, kernel.in, kernel.in);
  CHECK(first_word(kernel.in) == 100);
  CHECK(kernel.cache.replays() == 0);
  CHECK(kernel.cache.bytes_in_use() == 0);
}

TEST_CASE("an input that has the same bytes but has become unwritten, or is freed, is a finding") {
  Increment kernel;
  CHECK(kernel.repeat(20, kernel.out, kernel.in).findings.empty());
  kernel.in.written.unmark(0, 4);
  CHECK(kernel.repeat(20, kernel.out, kernel.in).findings.at(0).kind == FindingKind::uninitialized);
  kernel.memory.free(kernel.in);
  CHECK(kernel.repeat(1, kernel.out, kernel.in).findings.at(0).kind == FindingKind::use_after_free);
}

TEST_CASE("a kernel with a clock, the heap or an instruction that is not listed is not pure") {
  const auto is_pure = [](const std::string& extra) {
    return Increment(extra).module.kernel("k")->is_pure;
  };
  CHECK(is_pure("mov.u32 %spare, %laneid;"));
  CHECK_FALSE(is_pure("mov.u32 %spare, %clock;"));
  CHECK_FALSE(is_pure("mov.u32 %spare, %globaltimer_lo;"));
  CHECK_FALSE(is_pure("{ .param .b64 block; st.param.b64 [block], 0; call free, (block); }"));
  CHECK_FALSE(is_pure("pmevent 1;"));
}

TEST_CASE("a launch is not replayed for one with another size of cluster") {
  // The blocks store nothing if they come in pairs.
  Increment kernel(R"(mov.u32 %spare, %cluster_nctarank;
setp.eq.u32 %p, %spare, 2;
@%p ret;)");
  kernel.repeat(20, kernel.out, kernel.in, {.grid = {2}, .cluster = Dim3{2}});
  CHECK(kernel.cache.replays() > 10);
  CHECK(first_word(kernel.out) == 0);
  kernel.repeat(1, kernel.out, kernel.in, {.grid = {2}, .cluster = Dim3{1}});
  CHECK(first_word(kernel.out) == 1);
}

TEST_CASE("an observer sees every launch") {
  struct BlockCounter final : Observer {
    [[nodiscard]] Needs needs() const override { return {.instructions = false}; }
    void on_block_start(const Block&) override { ++blocks; }
    int blocks = 0;
  } counter;
  Increment kernel;
  kernel.repeat(20, kernel.out, kernel.in);
  kernel.repeat(20, kernel.out, kernel.in, {.observers = {&counter}});
  CHECK(counter.blocks == 20);
}

TEST_CASE("pinned memory is replayed only while no host thread could touch it") {
  Increment kernel;
  alignas(4) std::array<std::byte, Increment::bytes> host{};
  const Allocation& pinned = *kernel.memory.adopt(reinterpret_cast<Address>(host.data()),
                                                  host.data(), host.size(), MemoryKind::pinned);
  kernel.cache.host_is_idle = [] { return true; };
  kernel.repeat(40, pinned, kernel.in);
  const std::uint64_t replays = kernel.cache.replays();
  CHECK(replays > 0);
  kernel.cache.host_is_idle = [] { return false; };
  kernel.repeat(10, pinned, kernel.in);
  CHECK(kernel.cache.replays() == replays);
}

TEST_CASE("a launch that is not repeated leaves no copy of its buffers") {
  Increment kernel;
  for (int launch = 0; launch < 20; ++launch) kernel.repeat(1, kernel.zeros(), kernel.in);
  CHECK(kernel.cache.bytes_in_use() == 0);
}

TEST_CASE("the copies of ever new buffers stay within 32 MiB and two recordings") {
  constexpr std::size_t size = 128 << 10, most = (32 << 20) + 2 * size;
  Increment kernel;
  std::size_t peak = 0;
  for (int buffer = 0; buffer < 400; ++buffer) {
    Allocation& in = kernel.zeros(size);
    kernel.repeat(6, kernel.out, in);
    kernel.memory.free(in);
    peak = std::max(peak, kernel.cache.bytes_in_use());
  }
  CHECK(peak > most / 2);
  CHECK(peak <= most + 4 * Increment::bytes);
}

}  // namespace course::sim
