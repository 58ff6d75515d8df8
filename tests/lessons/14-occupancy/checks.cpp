#include <cuda_runtime_api.h>
// After the runtime's header, the calculator takes its device properties.
#include <cuda_occupancy.h>

#include <algorithm>
#include <cmath>

#include "calls.hpp"
#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/sass_lines.hpp"
#include "grading/spread.hpp"
#include "kernels.hpp"

using namespace course::grading;

namespace {

// With work to do and the simulator watching, a kernel must do it.
template <typename Code>
Cost run(int n, Code code) {
  if (n > 0 && !on_gpu()) return cost_of(code);
  code();
  return {};
}

Cost require_nearest(int n, int point_count, float extent = 1) {
  const auto points = random_floats(2 * point_count, -extent, extent);
  const auto queries = random_floats(2 * n, -extent, extent);
  std::vector<float> expected(neighbours * n);
  std::vector<float> all(point_count);
  for (int i = 0; i < n; ++i) {
    for (int p = 0; p < point_count; ++p) {
      const float dx = points[2 * p] - queries[2 * i];
      const float dy = points[2 * p + 1] - queries[2 * i + 1];
      all[p] = dx * dx + dy * dy;
    }
    std::ranges::sort(all);
    for (int slot = 0; slot < neighbours; ++slot) expected[slot * n + i] = all[slot];
  }
  const DeviceBuffer device_points(points), device_queries(queries);
  const DeviceBuffer distances(poisoned<float>(neighbours * n));
  Cost cost = run(n, [&] {
    nearest(reinterpret_cast<const float2*>(device_points.data()), point_count,
            reinterpret_cast<const float2*>(device_queries.data()), distances.data(), n);
  });
  // A few roundings, of numbers no larger than the largest squared distance.
  const double largest = 8.0 * extent * extent;
  const Tolerance tolerance{.relative = 0, .absolute = 8 * largest * unit_roundoff};
  REQUIRE_THAT(distances.read(), CloseTo(expected, tolerance).named("distances").with_columns(n));
  return cost;
}

Cost require_gravity(int n, int threads_per_block) {
  const auto bodies = random_floats(4 * n, 0, 1);
  std::vector<double> expected(3 * n);
  double most_pulled = 0;  // The largest sum of the magnitudes of one body's terms
  for (int i = 0; i < n; ++i) {
    const float* mine = &bodies[4 * i];
    double* pull = &expected[3 * i];
    double magnitudes = 0;
    for (const float* other = bodies.data(); other != bodies.data() + 4 * n; other += 4) {
      const double d[] = {other[0] - mine[0], other[1] - mine[1], other[2] - mine[2]};
      const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
      const double strength = other[3] / (square * std::sqrt(square));
      for (int axis = 0; axis < 3; ++axis) pull[axis] += strength * d[axis];
      magnitudes += strength * std::sqrt(square);
    }
    most_pulled = std::max(most_pulled, magnitudes);
  }
  const DeviceBuffer device_bodies(bodies), pulls(poisoned<float>(3 * n));
  Cost cost = run(n, [&] {
    gravity(reinterpret_cast<const float4*>(device_bodies.data()),
            reinterpret_cast<float3*>(pulls.data()), n, threads_per_block);
  });
  // The sum takes n roundings. A term is allowed 200, which fast reciprocals and powers meet.
  const Tolerance tolerance{.relative = 0, .absolute = (n + 200) * unit_roundoff * most_pulled};
  REQUIRE_THAT(pulls.read(), CloseTo(expected, tolerance).named("pulls").with_columns(3));
  return cost;
}

void require_block_size(const Cost& cost, unsigned asked) {
  for (const Call& call : cost.run.launches()) {
    const auto threads = threads_in_block(*call.launch);
    REQUIRE_OR_SAY(threads == asked, "The caller asked for blocks of {} threads, and got {}.",
                   asked, threads);
  }
}

Cost require_lookup(int n) {
  const auto table = random_floats(table_size);
  auto keys = random_integers(n, 0, table_size - 1);
  if (n > 0) keys.back() = table_size - 1;
  if (n > 1) keys.front() = 0;
  std::vector<float> expected(n);
  for (int i = 0; i < n; ++i) expected[i] = table[keys[i]];
  const DeviceBuffer device_table(table), out(poisoned<float>(n));
  const DeviceBuffer device_keys(keys);
  Cost cost = run(n, [&] { lookup(device_table.data(), device_keys.data(), out.data(), n); });
  REQUIRE_THAT(out.read(), EqualTo(expected).named("out"));
  return cost;
}

constexpr int most_queries = thousand_million / neighbours;
constexpr int most_bodies = thousand_million / 4;

void require_nearest_in_sample(int n) {
  LargeProblem problem;
  const auto points = problem.input<float>("points", 2 * neighbours);
  const auto queries = problem.input<float>("queries", 2 * n);
  const auto distances = problem.output<float>("distances", neighbours * n);
  problem.solve = [&] {
    nearest(reinterpret_cast<const float2*>(points.data()), neighbours,
            reinterpret_cast<const float2*>(queries.data()), distances.data(), n);
  };
  require_spread(require_right_in_sample(problem), problem.data_bytes(), over_whole_gpu);
}

// No block gets to its end, so this shows only whether the launch starts, and how it is spread.
void require_gravity_in_sample(int n, int threads_per_block) {
  LargeProblem problem;
  const auto bodies = problem.input<float>("bodies", 4 * n);
  const auto pulls = problem.output<float>("pulls", 3 * n);
  problem.solve = [&] {
    gravity(reinterpret_cast<const float4*>(bodies.data()), reinterpret_cast<float3*>(pulls.data()),
            n, threads_per_block);
  };
  problem.sampling = {.blocks = 5, .steps_in_block = 50'000};
  require_spread(require_right_in_sample(problem), problem.data_bytes(), over_whole_gpu);
}

LargeProblem large_lookup(int n) {
  LargeProblem problem;
  const auto table = problem.input<float>("table", table_size);
  const auto keys = problem.input<int>("keys", n);
  const auto out = problem.output<float>("out", n);
  problem.solve = [=] { lookup(table.data(), keys.data(), out.data(), n); };
  problem.expected = [=](std::size_t i) { return table[static_cast<std::size_t>(keys[i])]; };
  problem.sampling.blocks = 8;
  return problem;
}

// A grid that was worked out for one GPU, by hand, leaves part of a larger one empty.
void require_grid_fills_gpu(const Observation& run) {
  for (const Call& call : run.launches()) {
    const Launch& launch = *call.launch;
    REQUIRE_OR_SAY(
        blocks_in(launch) >= launch.resident_blocks,
        "The grid has {} blocks, and this GPU has room for {} at once.\n{}\nThe number of "
        "multiprocessors, and of blocks that fit on each, differ from GPU to GPU. Ask "
        "the runtime for both.",
        blocks_in(launch), launch.resident_blocks, at_call(call, "this is the launch"));
  }
}

bool on_sm_86() {
  int major = 0;
  REQUIRE(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess);
  return major == 8;
}

// The SASS decides, since ptxas adds spills to the PTX that the simulator runs, and may take a
// small array out of local memory.
void require_no_local_memory(const Cost& cost, int items, const std::string& item) {
  for (const Call& call : cost.run.launches()) {
    const Launch& launch = *call.launch;
    const auto resources = resources_of(launch.symbol, "sm_86");
    const std::string lines = lines_with(listing_of(launch.symbol, "sm_86"), {"LDL", "STL"});
    if (!lines.empty() && launch.profile.total.local_stores.requests > 0) {
      require_mark(
          cost,
          {.what = "loads and stores of an array in local memory per " + item,
           .count =
               [](const Counters& c) { return c.local_loads.threads + c.local_stores.threads; },
           .per = 1.0 * items,
           .advice =
               "An instruction cannot choose a register at run time, so an array stays in "
               "registers only if every index into it is a constant once the loops are unrolled. "
               "Visit every element in a loop of fixed length, under #pragma unroll."});
    }
    REQUIRE_OR_SAY(lines.empty(),
                   "{} has {} registers and spills to {} bytes of local memory.\n{}It needs more "
                   "registers than its launch bounds leave. Loosen the bounds if the size of a "
                   "block allows it, or let each thread keep fewer values at a time.",
                   launch.kernel, resources.registers, resources.local_bytes, lines);
    note(fmt::format("{} registers, no local memory", resources.registers));
  }
}

void require_occupancy(const Launch& launch) {
  cudaDeviceProp device{};
  REQUIRE(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
  const auto resources = resources_of(launch.symbol, "sm_86");
  cudaFuncAttributes attributes{};
  attributes.maxThreadsPerBlock = device.maxThreadsPerBlock;
  attributes.numRegs = resources.registers;
  attributes.sharedSizeBytes = resources.shared_bytes;
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(launch.dynamic_shared_bytes);
  const cudaOccDeviceProp gpu(device);
  const cudaOccFuncAttributes kernel(attributes);
  const cudaOccDeviceState state;
  const int threads = static_cast<int>(threads_in_block(launch));
  cudaOccResult fit{};
  REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(&fit, &gpu, &kernel, &state, threads,
                                                  launch.dynamic_shared_bytes) == CUDA_OCC_SUCCESS);

  constexpr int target = 32;
  const int warps_per_block = (threads + 31) / 32;
  const int warps = fit.activeBlocksPerMultiprocessor * warps_per_block;
  const int room = device.maxThreadsPerMultiProcessor / 32;
  const auto allows = [&](std::string_view resource, int blocks) {
    return fmt::format("  {:<40} room for {} blocks{}\n", resource, blocks,
                       blocks == fit.activeBlocksPerMultiprocessor ? "  <- the limit" : "");
  };
  REQUIRE_OR_SAY(
      warps >= target,
      "A multiprocessor holds {} of {} warps; the target is at least {}.\n  {}{}\n{}{}{}{}"
      "Each # is a warp, and each dot is room for one that goes unused. Put more warps in each "
      "block, or use less of what sets the limit.",
      warps, room, target, std::string(warps, '#'), std::string(room - warps, '.'),
      allows(fmt::format("Shared memory, {} bytes a block",
                         resources.shared_bytes + launch.dynamic_shared_bytes),
             std::min(fit.blockLimitSharedMem, 999)),
      allows(fmt::format("Registers, {} a thread", resources.registers), fit.blockLimitRegs),
      allows(fmt::format("Warps, {} a block", warps_per_block), fit.blockLimitWarps),
      allows("Slots for blocks", fit.blockLimitBlocks));

  const auto blocks = static_cast<double>(blocks_in(launch));
  const double launched = blocks * warps_per_block / device.multiProcessorCount;
  REQUIRE_OR_SAY(launched >= target,
                 "A grid of {} blocks gives each of the {} multiprocessors only {:.1f} warps; the "
                 "target is at least {}. There is room for {} blocks at once.",
                 blocks, device.multiProcessorCount, launched, target,
                 device.multiProcessorCount * fit.activeBlocksPerMultiprocessor);
  note(fmt::format("{} of {} warps on each multiprocessor", warps, room));
}

}  // namespace

TEST_CASE_METHOD(Check, "nearest finds the smallest distances", "[nearest][step:1][gpu]") {
  const auto [n, points] = GENERATE(table<int, int>(
      {{32, 20}, {1, 8}, {255, 9}, {257, 101}, {0, 8}, {5, 6203}, {33, 4103}, {most_queries, 8}}));
  CASE("n = {}, point_count = {}", n, points);
  if (n < most_queries) {
    require_nearest(n, points);
    if (n == 255) require_nearest(n, points, 1e6F);  // No small number can stand for infinity.
  } else if (!on_gpu()) {
    require_nearest_in_sample(n);
  }
}

TEST_CASE_METHOD(Check, "the best distances stay in registers", "[registers][step:1]") {
  constexpr int n = 1024;
  const Cost cost = require_nearest(n, 64);
  require_no_local_memory(cost, n, "query");
  require_mark(
      cost,
      {.what = "floats stored to shared or global memory per query",
       .count =
           [](const Counters& c) { return (c.global_stores.bytes + c.shared_stores.bytes) / 4.0; },
       .per = n,
       .at_most = 2 * neighbours,
       .advice = "Keep the distances in registers, and store them once at the end."});
}

TEST_CASE_METHOD(Check, "gravity sums every pull", "[gravity][step:2][gpu]") {
  const auto [n, threads] = GENERATE(table<int, int>({{2, 32},
                                                      {1, 256},
                                                      {127, 32},
                                                      {257, 32},
                                                      {457, 64},
                                                      {0, 32},
                                                      {1031, 96},
                                                      {3101, 128},
                                                      {most_bodies, 256}}));
  CASE("n = {}, threads_per_block = {}", n, threads);
  if (n == most_bodies) {
    if (!on_gpu()) require_gravity_in_sample(n, threads);
    return;
  }
  require_block_size(require_gravity(n, threads), threads);
}

TEST_CASE_METHOD(Check, "launch bounds allow blocks of 1024 threads", "[bounds][step:2]") {
  for (const Call& call : require_gravity(50, 32).run.launches()) {
    const auto resources = resources_of(call.launch->symbol, "sm_86");
    const int bound = resources.max_threads_per_block.value_or(0);
    REQUIRE_OR_SAY(
        bound != 0,
        "{} has no __launch_bounds__, so the compiler takes as many registers as it "
        "likes: {} today. A block of 1024 threads cannot start with more than 64 for each thread. "
        "Write __launch_bounds__ before the kernel's name, with the size of the largest block.",
        call.launch->kernel, resources.registers);
    REQUIRE_OR_SAY(
        bound >= 1024,
        "The bounds of {} promise at most {} threads in a block, and a launch with more "
        "fails. The caller may ask for 1024, so raise the first number of __launch_bounds__.",
        call.launch->kernel, bound);
  }
  require_block_size(require_gravity(50, 1024), 1024);
}

TEST_CASE_METHOD(Check, "gravity spills no registers", "[spills][step:2]") {
  constexpr int n = 100;
  require_no_local_memory(require_gravity(n, 32), n, "body");
}

TEST_CASE_METHOD(Check, "lookup finds every key", "[lookup][step:3][gpu]") {
  const int n = GENERATE(1, 511, 1025, 262147, 0, large_sizes[1], thousand_million);
  CASE("n = {}", n);
  if (n < large_sizes.front()) {
    require_lookup(n);
  } else if (!on_gpu()) {
    require_right_in_sample(large_lookup(n));
  }
}

TEST_CASE_METHOD(Check, "at least two thirds of the warp slots are used",
                 "[occupancy][step:3][on:sm_86][on:sm_90]") {
  const LargeProblem large = large_lookup(thousand_million);
  if (!on_sm_86()) {
    require_grid_fills_gpu(sample_of(large.solve, {.blocks = 0}));
    return;
  }
  constexpr int n = 1 << 19;
  const Cost cost = require_lookup(n);
  for (const Call& call : cost.run.launches()) require_occupancy(*call.launch);
  require_mark(cost, {.what = "values loaded from global memory per key",
                      .count = [](const Counters& c) { return c.global_loads.bytes / 4.0; },
                      .per = n,
                      .at_most = 10,
                      .advice = "Every block copies the table. Launch only as many blocks as can "
                                "run at once, and let each loop over the keys."});
  require_spread(large, over_whole_gpu);
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
