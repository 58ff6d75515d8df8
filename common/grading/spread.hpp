/// @file
/// The target for how an answer's work is spread over the GPU.
///
/// A right output does not show that the work was done in parallel, and neither does a large grid
/// in which one block, warp or thread does nearly everything. So the work, which is counted in
/// bytes loaded and stored, is divided by that of the busiest block and of the busiest thread.
#pragma once

#include "grading/large.hpp"

namespace course::grading {

struct Spread {
  double blocks = 0;   ///< As if this many blocks had equal shares
  double threads = 0;  ///< As if this many threads were busy all the time, of those the GPU holds
};

/// For a lesson that is not about the launch: more than one block and one warp take part.
inline constexpr Spread shared_out{.blocks = 2, .threads = 64};
/// For a first kernel: it is parallel in earnest.
inline constexpr Spread in_parallel{.blocks = 8, .threads = 1024};
/// For a fast one: a block of a few warps on each multiprocessor of the simulated RTX 3090. On a
/// GPU with fewer multiprocessors, a target shrinks in proportion.
inline constexpr Spread over_whole_gpu{.blocks = 80, .threads = 16'000};

/// How a sampled run spreads its work. `data_bytes` is the least that it has to read and write.
Spread spread_of(const Observation& run, double data_bytes);

/// Fails unless the answer's own kernels do the work, and spread it at least as widely as the
/// target.
void require_spread(const Observation& run, double data_bytes, Spread at_least);
void require_spread(const LargeProblem& problem, Spread at_least);

}  // namespace course::grading
