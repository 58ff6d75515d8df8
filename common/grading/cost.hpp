/// @file
/// Targets for the simulator's counters. A miss says which line costs what.
///
///     const Cost cost = cost_of([&] { sum(in.data(), n, total.data()); });
///     require_mark(cost, {.what = "global atomics per 1024 elements",
///                         .count = [](const Counters& c) { return c.global_atomics.threads; },
///                         .per = n / 1024.0, .at_most = 8, .advice = "..."});
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "grading/simulator.hpp"
#include "sim/profile.hpp"

namespace course::grading {

using sim::Counters;

/// What all the kernels that some code launched did together.
struct Cost {
  Observation run;
  Counters total;
  std::vector<sim::LineProfile> lines;  ///< Each line once, in source order
  std::uint64_t blocks = 0;             ///< In the largest grid
};

/// Runs the code with counters on. Fails the check on a finding, if no kernel ran, or if the code
/// copied more than 64 bytes to the host or 64 KiB from it, whose work the counters cannot see.
/// Check the outputs of this same run too: a kernel that does nothing costs nothing.
Cost cost_of(const std::function<void()>& code);

/// The last two of those rules, for a run that needs no counters.
void require_work_on_gpu(const Observation& run);

/// Adds up the counters of a run that has them, such as a sample of a large one.
Cost cost_of(Observation run);

/// What to draw for the line that costs most: its worst request.
enum class Draw { nothing, sectors, banks };

/// A target: the most that `count / per` may be.
struct Mark {
  std::string what;  ///< Follows the figure: "4.0 sectors per request"
  std::function<double(const Counters&)> count;
  double per = 1;  ///< The elements, say, or a count from Cost::total. Nothing per 0 is 0.
  double at_most = 0;
  Draw draw = Draw::nothing;
  std::string advice;  ///< Ends the message of a miss
};

bool misses(const Cost& cost, const Mark& target);

/// Notes the figure, or fails with it and with the share of each costly line.
void require_mark(const Cost& cost, const Mark& target);

/// Global loads, and then stores, touch at most this many 32-byte sectors per 32 bytes that they
/// ask for. 1 is perfect; a coalesced warp that starts off a sector's edge gives 1.25.
void require_coalesced(const Cost& cost, double at_most, const std::string& advice);

/// Shared loads, and then stores, take at most this many times the passes through the banks that
/// their width needs. 1 is free of conflicts.
void require_few_bank_conflicts(const Cost& cost, double at_most, const std::string& advice);

/// Some launch has this many blocks, busy or not. require_spread() looks at what they do.
void require_blocks(const Cost& cost, std::uint64_t at_least);

/// Whether a problem that is `times` as large as the one measured can be simulated whole in a few
/// seconds. An answer for which it cannot is far from any lesson's targets.
inline bool is_quick_to_run_whole(const Cost& measured, double times) {
  return static_cast<double>(measured.total.instructions) * times <= 60e6;
}

}  // namespace course::grading
