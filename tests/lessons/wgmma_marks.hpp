/// @file
/// The targets that the lessons on wgmma share.
#pragma once

#include <cuda_fp16.h>

#include "product_marks.hpp"

namespace course::grading {

/// Whole tiles, and enough slices that filling a pipeline counts for little.
inline constexpr Shape marked_long{.m = 256, .n = 256, .k = 1024};

inline binary::Listing hopper_sass(const Cost& cost) { return busiest_sass(cost, "sm_90a"); }

/// The instructions that match `pattern`, and can run while a wgmma is under way.
inline std::set<std::size_t> during_wgmma(const binary::Listing& sass, std::string_view pattern) {
  const latency::Code& code = sass.instructions;
  const auto ends_all = [&](std::size_t i, int) {
    return code[i].is("WARPGROUP.DEPBAR") && code[i].operands.back() == "0x0";
  };
  std::set<std::size_t> found;
  for (std::size_t start = 0; start < code.size(); ++start) {
    // Only the last wgmma of a group names the counter that a wait looks at.
    if (!code[start].is("HGMMA") || code[start].operands.back() != "gsb0") continue;
    for (const std::size_t i : latency::reachable(code, start, ends_all)) {
      if (code[i].is(pattern)) found.insert(i);
    }
  }
  return found;
}

inline void require_wgmma(const Cost& cost) {
  const double needed = 2 * marked_long.multiply_adds();
  REQUIRE_OR_SAY(cost.total.wgmma_flops >= needed,
                 "wgmma did {:.0f}% of the multiply-adds, and must do them all.",
                 100 * cost.total.wgmma_flops / needed);
  require_mark(cost, {.what = "times the multiply-adds that the product needs",
                      .count = [](const Counters& c) { return c.wgmma_flops; },
                      .per = needed,
                      .at_most = 1,
                      .advice = "Multiply each slice once, and none that lies beyond k."});
}

/// TMA does the loading, and a warpgroup starts a slice before it has finished the one before.
inline void require_wgmma_pipeline(const Cost& cost) {
  require_wgmma(cost);
  require_mark(cost, {.what = "bytes loaded from global memory by the threads themselves",
                      .count = [](const Counters& c) { return c.global_loads.bytes; },
                      .at_most = 0,
                      .advice = "Let the TMA load every panel, with load_panel."});
  const double overlapped = 100.0 * cost.total.overlapped_wgmmas / cost.total.wgmmas;
  const std::string figure =
      fmt::format("{:.0f}% of the wgmma start while an earlier group is under way", overlapped);
  REQUIRE_OR_SAY(overlapped >= 85,
                 "{}; the target is at least 85%.\nAfter you have started a slice, wait only for "
                 "the one before it, with wait_for_multiply<1>.",
                 figure);
  REQUIRE_OR_SAY(!during_wgmma(hopper_sass(cost), "SYNCS.PHASECHK").empty(),
                 "In the SASS, every wgmma has finished before the wait for the next slice.\n"
                 "ptxas adds waits of its own if it cannot keep the sums in the same registers "
                 "while a wgmma is under way, and prints why. Use them only after "
                 "wait_for_multiply<0>, and call no function that is not inlined, such as printf.");
  note(figure);
}

/// One thread may do all of a block's loading, so only the blocks count.
inline void require_all_multiprocessors(Product<half> multiply) {
  require_spread(large_product(multiply, largest_output), {.blocks = 120});
}

}  // namespace course::grading
