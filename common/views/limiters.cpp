#include "views/limiters.hpp"

#include <fmt/format.h>

#include <array>

#include "views/quantities.hpp"

namespace course::views {
namespace {

using estimate::Limiter;

struct LimiterWords {
  std::string_view title, meaning;
  std::string_view advice;  ///< For a line whose counters show nothing more particular
};

// In the order of Limiter.
constexpr auto limiter_words = std::to_array<LimiterWords>({
    {"Launch overhead", "starting the kernel takes longer than its work",
     "Use a larger input, or merge several kernels into one."},
    {"Block launch rate", "its blocks end as fast as the GPU can start them",
     "Use larger blocks, or give each thread several elements."},
    {"Latency", "warps wait for results, and too few others can run meanwhile",
     "Each instruction waits for the one before it. Give a thread several independent sums or "
     "elements to work on."},
    {"Issue Slots", "the schedulers that start instructions",
     "Run fewer instructions: move work out of loops, unroll them, and load wider types."},
    {"FMA pipe", "float and half arithmetic, and integer products",
     "Find a formula with fewer operations. A matrix product can use Tensor Cores."},
    {"FP64 pipe", "arithmetic in double",
     "Use float where that is exact enough. A constant such as 0.5, or a call such as pow(x, 2), "
     "turns a whole expression into double."},
    {"ALU pipe", "integer sums, logic and comparisons",
     "Work indices out once, outside loops. Divide only by constants."},
    {"XU pipe", "roots, reciprocals, sines and conversions",
     "Call fewer such functions, and convert less between types. Multiply by a reciprocal in "
     "place of dividing many times."},
    {"Tensor pipe", "matrix instructions",
     "Only a narrower type, or fewer products, can make this faster."},
    {"Shared memory", "wavefronts through its banks, and shuffles",
     "Keep values in registers and use each several times, or read 16 bytes at once."},
    {"Constant cache", "lanes that read different addresses take turns",
     "Constant memory is fast only if all lanes read one address. Put this table in shared or "
     "global memory."},
    {"Local memory", "arrays and spilled registers that live in memory",
     "Index a thread's arrays only by constants, in unrolled loops, and keep fewer values alive."},
    {"L1/TEX Cache Throughput", "requests to the cache of each SM",
     "Make fewer requests: keep values in registers, and load 16 bytes at once."},
    {"L2 Cache Throughput", "the cache that all SMs share",
     "Move fewer bytes: use a narrower type, or merge this kernel with its neighbours."},
    {"DRAM Throughput", "the GPU's main memory",
     "This kernel moves little more than it must. To gain, use a narrower type, or merge it with "
     "the kernels that use the same data."},
    {"Atomics", "they take turns at each address",
     "Combine values within the thread, warp or block first, and make one atomic for all."},
});
static_assert(limiter_words.size() == estimate::limiter_names.size());

const LimiterWords& words_for(Limiter limiter) {
  return limiter_words[static_cast<std::size_t>(limiter)];
}

std::string per_request(std::uint64_t count, const sim::Traffic& traffic) {
  return fmt::format("{:.3g}", static_cast<double>(count) / static_cast<double>(traffic.requests));
}

// A warp that only starts off a sector's edge moves a quarter more, and its neighbour uses that.
std::string advice_on_sectors(const sim::Counters& line) {
  const sim::Traffic global = global_traffic(line);
  if (2 * global.sectors <= 3 * global.ideal_sectors) return {};
  return fmt::format(
      "Each request moves {} sectors, and {} would do. Let neighbouring lanes use neighbouring "
      "addresses.",
      per_request(global.sectors, global), per_request(global.ideal_sectors, global));
}

std::string advice_on_reuse(double moved, const estimate::Bytes& bytes) {
  if (bytes.least == 0 || moved < 1.5 * bytes.least) return {};
  return fmt::format(
      "The kernel moves {} times the bytes that it uses. Fetch each once, use all of each "
      "sector, and keep what is reused in shared memory or registers.",
      three_digits(moved / bytes.least));
}

std::string advice_on_shared(const sim::Counters& line) {
  const sim::Traffic shared = shared_traffic(line);
  if (line.shared_atomics.wavefronts * 2 > shared.wavefronts) {
    return "Atomics on one word or bank take turns. Combine values in a thread or warp first.";
  }
  if (shared.conflicts * 4 > shared.wavefronts) {
    return fmt::format(
        "Bank conflicts: each request takes {} wavefronts, and {} would do. Pad the rows, or "
        "change which lane takes which word.",
        per_request(shared.wavefronts, shared),
        per_request(shared.wavefronts - shared.conflicts, shared));
  }
  if (line.shuffles <= shared.wavefronts) return {};
  return "Shuffle less often: let each thread combine many values by itself first.";
}

std::string advice_on_occupancy(const estimate::Occupancy& occupancy) {
  using enum estimate::OccupancyBound;
  if (occupancy.achieved >= 0.5) return {};
  switch (occupancy.bound) {
    case grid:
      return "The grid leaves most of the GPU empty. Share the work among more threads.";
    case blocks:
      return "The blocks are too small to fill an SM. Use 128 threads or more in each.";
    case registers:
      return "Registers keep warps off the SM. Keep fewer values alive, or try __launch_bounds__.";
    case shared_memory:
      return "Shared memory keeps warps off the SM. Use less of it for each thread.";
    case warps:
      break;
  }
  return {};
}

std::string advice_on_latency(const sim::Counters& line, const estimate::Estimate& kernel) {
  if (auto advice = advice_on_occupancy(kernel.occupancy); !advice.empty()) return advice;
  if (line.barriers > 0) return "Warps wait for each other here. Do more between two barriers.";
  if (line.global_loads.requests == 0) return {};
  if (auto advice = advice_on_sectors(line); !advice.empty()) return advice;
  return "Too few bytes are in flight. Load 16 at once, or start several loads before using any.";
}

std::string advice_on_divergence(const sim::Counters& line) {
  if (line.thread_instructions >= 20 * line.instructions) return {};
  return fmt::format(
      "Only {} of a warp's 32 lanes are active here. Let the lanes of a warp take the same path.",
      line.thread_instructions / line.instructions);
}

std::string particular_advice(Limiter limiter, const sim::Counters& line,
                              const estimate::Estimate& kernel) {
  switch (limiter) {
    case Limiter::l1:
      return advice_on_sectors(line);
    case Limiter::l2:
    case Limiter::dram: {
      if (auto advice = advice_on_sectors(line); !advice.empty()) return advice;
      const estimate::Bytes& bytes = kernel.bytes;
      return advice_on_reuse(limiter == Limiter::l2 ? bytes.l2 : bytes.cold_dram, bytes);
    }
    case Limiter::shared:
      return advice_on_shared(line);
    case Limiter::latency:
      return advice_on_latency(line, kernel);
    case Limiter::issue:
    case Limiter::fp32:
    case Limiter::integer:
      return advice_on_divergence(line);
    default:
      return {};
  }
}

sim::Traffic together(sim::Traffic first, const sim::Traffic& second, const sim::Traffic& third) {
  return (first += second) += third;
}

}  // namespace

std::string_view title_of(Limiter limiter) { return words_for(limiter).title; }

std::string_view meaning_of(Limiter limiter) { return words_for(limiter).meaning; }

bool is_throughput(Limiter limiter) {
  return limiter != Limiter::launch && limiter != Limiter::block_launch &&
         limiter != Limiter::latency;
}

std::string advice_on(Limiter limiter, const sim::Counters& line,
                      const estimate::Estimate& kernel) {
  const std::string advice = particular_advice(limiter, line, kernel);
  return advice.empty() ? std::string(words_for(limiter).advice) : advice;
}

sim::Traffic global_traffic(const sim::Counters& counters) {
  return together(counters.global_loads, counters.global_stores, counters.global_atomics);
}

sim::Traffic shared_traffic(const sim::Counters& counters) {
  return together(counters.shared_loads, counters.shared_stores, counters.shared_atomics);
}

sim::Traffic local_traffic(const sim::Counters& counters) {
  return together(counters.local_loads, counters.local_stores, {});
}

}  // namespace course::views
