/// @file
/// The target for keeping 16 bytes in flight for each thread.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/latency.hpp"

namespace course::grading {

/// The most bytes that a thread asks for before an instruction needs any of them.
inline int bytes_in_flight(const binary::Listing& kernel) {
  int most = 0;
  std::vector<binary::Instruction> pending;
  for (const auto& instruction : kernel.instructions) {
    std::erase_if(pending, [&](const auto& load) { return latency::needs(instruction, load, 0); });
    if (instruction.opcode == "LDG") pending.push_back(instruction);
    int bytes = 0;
    for (const auto& load : pending) bytes += 4 * latency::words_of(load);
    most = std::max(most, bytes);
  }
  return most;
}

/// Four narrow loads that start together are as fast as one wide one, so they count as one. That
/// holds only if each is coalesced.
inline void require_wide_loads(const Cost& cost, int floats, const std::string& advice) {
  const auto launches = cost.run.launches();
  const auto loaded = [](const Call& call) {
    return call.launch->profile.total.global_loads.bytes;
  };
  const Launch& launch = *std::ranges::max_element(launches, {}, loaded)->launch;
  const auto sass = listing_of(launch.symbol, "sm_86");
  const std::uint64_t threads = cost.blocks * launch.block[0] * launch.block[1] * launch.block[2];
  const sim::Traffic& loads = cost.total.global_loads;
  const bool coalesced = 32.0 * loads.sectors <= 1.5 * loads.bytes;
  // An unrolled loop has several loads in the SASS even if each thread goes round it only once.
  const bool few_each = loads.bytes < 12 * threads;
  if (sass.count("LDG.128") == 0 && bytes_in_flight(sass) >= 16 && coalesced && !few_each) {
    note(fmt::format("No LDG.E.128, but each thread has {} bytes in flight.",
                     bytes_in_flight(sass)));
    return;
  }
  require_mark(cost, {.what = "load requests per 1024 floats",
                      .count = [](const Counters& c) { return c.global_loads.requests; },
                      .per = floats / 1024.0,
                      .at_most = 9,
                      .advice = advice});
  REQUIRE_OR_SAY(sass.count("LDG.128") > 0, "The sm_86 SASS of {} has no LDG.E.128.\n{}",
                 launch.kernel, advice);
}

}  // namespace course::grading
