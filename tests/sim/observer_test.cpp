// Observers that the simulator knows nothing of, attached through Launch::observers, and its own.

#include "sim/machine/observer.hpp"

#include <catch2/catch_test_macros.hpp>
#include <future>
#include <list>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "sim/launch.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// In a block of 40 threads, each writes its index to shared memory. After a barrier, the first 8
/// copy the last thread's value to `out[8 * block + thread]`.
constexpr auto broadcast_ptx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry k(.param .u64 out) {
.reg .pred %p;
.reg .b32 %t, %b, %near, %value;
.reg .b64 %base, %far;
.shared .align 4 .b8 tile[160];
mov.u32 %t, %tid.x;
mov.u32 %b, %ctaid.x;
mov.u32 %near, tile;
mad.lo.u32 %near, %t, 4, %near;
st.shared.u32 [%near], %t;
bar.sync 0;
setp.lt.u32 %p, %t, 8;
mad.lo.u32 %b, %b, 8, %t;
ld.param.u64 %base, [out];
mad.wide.u32 %far, %b, 4, %base;
@%p ld.shared.u32 %value, [tile+156];
@%p st.global.u32 [%far], %value;
ret;
})";
constexpr std::uint64_t instructions_in_kernel = 13, warps_in_block = 2;
/// So many blocks are worth a second core.
constexpr std::uint32_t many_blocks = 4000;

struct Broadcast {
  explicit Broadcast(std::uint32_t words) : out(*memory.allocate(4 * words, MemoryKind::device)) {}

  LaunchResult start(Launch launch, std::uint32_t blocks) {
    launch.kernel = module.kernel("k");
    launch.grid = {blocks};
    launch.block = {40};
    launch.arguments = std::as_bytes(std::span(&out.address, 1));
    launch.cores = 2;
    return run(launch, memory);
  }
  LaunchResult watch(Observer& observer, std::uint32_t blocks) {
    return start({.observers = {&observer}}, blocks);
  }

  Memory memory;
  LoadedModule module{{broadcast_ptx}, memory};
  Allocation& out;
};

struct Tracer final : Observer {
  void on_block_start(const Block& block) override { note("start", block.index); }
  void on_block_end(const Block& block, BlockEnding ending) override {
    note(ending == BlockEnding::finished ? "end" : "cut", block.index);
  }
  void on_barrier(const Block&, unsigned barrier, std::uint32_t warps) override {
    note("barrier", barrier, warps);
  }
  void on_access(const Warp& warp, const Instruction&, const Request& request,
                 AccessGroup group) override {
    const std::string space = group.region().place.space == Space::shared ? "shared" : "global";
    note(space + (request.operation == Operation::load ? " load" : " store"),
         warp.thread(first_lane(group.lanes())), group.begin(), group.end());
  }
  void on_bad_access(const Warp& warp, unsigned lane, const BadAccess& access) override {
    note("overrun", warp.thread(lane), access.offset);
  }

  void note(std::string event, auto... numbers) {
    (event.append(" ").append(std::to_string(numbers)), ...);
    events.push_back(event);
    threads.insert(std::this_thread::get_id());
  }

  std::vector<std::string> events;
  std::set<std::thread::id> threads;
};

/// Stops before the first guarded store, until it is told to go on.
struct Breakpoint final : Observer {
  void on_instruction(const Warp& warp, const Instruction& instruction, LaneMask,
                      LaneMask executing) override {
    if (!instruction.guarded || instruction.results != 0 || executing == 0) return;
    stopped.set_value({executing, warp.get(instruction.source(1), 0)});
    resumed.get_future().wait();
  }

  std::promise<std::pair<LaneMask, std::uint64_t>> stopped;  ///< The lanes, and lane 0's value.
  std::promise<void> resumed;
};

struct InstructionCounter final : Observer {
  [[nodiscard]] Needs needs() const override { return {.accesses = false, .one_core = false}; }
  Observer& for_another_core() override { return others.emplace_back(); }
  void on_instruction(const Warp&, const Instruction& instruction, LaneMask, LaneMask) override {
    instructions += instruction.weight;
  }
  void on_access(const Warp&, const Instruction&, const Request&, AccessGroup) override {
    ++accesses;
  }

  std::uint64_t instructions = 0, accesses = 0;
  std::list<InstructionCounter> others;
};

}  // namespace

TEST_CASE("an observer sees each block's start, accesses, barriers and end, in order") {
  Tracer tracer;
  Broadcast(15).watch(tracer, 2);
  // An access is listed with its first thread, and with the bytes where it begins and ends.
  CHECK(tracer.events ==
        std::vector<std::string>{"start 0", "shared store 0 0 128", "shared store 32 128 160",
                                 "barrier 0 3", "shared load 0 156 160", "global store 0 0 32",
                                 "end 0", "start 1", "shared store 0 0 128",
                                 "shared store 32 128 160", "barrier 0 3", "shared load 0 156 160",
                                 "global store 0 32 60", "overrun 7 60", "end 1"});
}

TEST_CASE("an observer that asks for one core is called only on the launching thread") {
  Tracer tracer;
  Broadcast(8 * many_blocks).watch(tracer, many_blocks);
  CHECK(tracer.events.size() == 7 * many_blocks);
  CHECK(tracer.threads == std::set{std::this_thread::get_id()});
}

TEST_CASE("an observer can hold a launch before an instruction, and read its registers") {
  Broadcast kernel(8);
  Breakpoint breakpoint;
  auto launch = std::async(std::launch::async, [&] { return kernel.watch(breakpoint, 1); });
  const auto [lanes, value] = breakpoint.stopped.get_future().get();
  CHECK(lanes == 0xff);
  CHECK(value == 39);
  CHECK(kernel.out.written.count(0, 32) == 0);
  breakpoint.resumed.set_value();
  CHECK(launch.get().findings.empty());
  CHECK(kernel.out.written.count(0, 32) == 32);
}

TEST_CASE("observers on two cores see every instruction once, and no event that they declined") {
  InstructionCounter first;
  Broadcast(8 * many_blocks).watch(first, many_blocks);
  REQUIRE(first.others.size() == 1);
  const InstructionCounter& second = first.others.front();
  CHECK(first.instructions + second.instructions ==
        many_blocks * warps_in_block * instructions_in_kernel);
  CHECK(first.accesses + second.accesses == 0);
}

TEST_CASE("an observer that throws ends the launch, and the caller gets its exception") {
  struct Quitter final : Observer {
    void on_barrier(const Block&, unsigned, std::uint32_t) override {
      throw std::domain_error("quit");
    }
  } quitter;
  Broadcast kernel(8);
  CHECK_THROWS_AS(kernel.watch(quitter, 1), std::domain_error);
  CHECK(kernel.out.written.count(0, 32) == 0);
}

TEST_CASE("the profile and the footprint cover the blocks of all cores") {
  Broadcast kernel(8 * many_blocks);
  const LaunchResult result =
      kernel.start({.want_footprint = true, .want_profile = true}, many_blocks);
  CHECK(result.profile->total.barriers == many_blocks * warps_in_block);
  CHECK(result.profile->total.global_stores.sectors == many_blocks);
  REQUIRE(result.footprint.size() == 1);
  CHECK(result.footprint[0].allocation == &kernel.out);
  CHECK(result.footprint[0].bytes == kernel.out.bytes);
  CHECK(result.footprint[0].write);
}

TEST_CASE("touches list the first accesses to global memory, with those out of bounds") {
  const std::vector<Touch> touches =
      Broadcast(7).start({.want_profile = true, .max_touches = 10}, 2).profile->touches;
  REQUIRE(touches.size() == 10);
  for (std::uint32_t index = 0; index < touches.size(); ++index) {
    CHECK(touches[index].block == index / 8);
    CHECK(touches[index].thread == index % 8);
    CHECK(touches[index].offset == 4 * index);
    CHECK(touches[index].out_of_bounds == (index >= 7));
  }
}

TEST_CASE("a sample records the bytes that its blocks write, and no others") {
  Broadcast kernel(800);
  const Sample sample = kernel.start({.sampling = Sampling{.blocks = 2}}, 100).profile->sample;
  REQUIRE(sample.blocks.size() == 2);
  CHECK(sample.blocks[0].index == 99);
  CHECK(sample.blocks[0].ending == BlockEnding::finished);
  CHECK(sample.blocks[0].work == 8 * 4 + (40 + 8) * 4 / 8.0);
  CHECK(sample.buffers.at(kernel.out.address).written == ByteRanges{{0, 32}, {3168, 3200}});
}

}  // namespace course::sim
