/// \file
/// The host's cores, over which a routine spreads its work.
#pragma once

#include "cublas/compute/view.hpp"
#include "support/parallel.hpp"

#include <functional>

namespace course::cublas {

struct Cores {
  int count = 1;
  std::function<void()> on_progress = [] {};

  [[nodiscard]] Cores one() const { return {1, on_progress}; }

  /// Calls `job(0)` to `job(jobs - 1)`. `steps` says roughly how many cycles they take in all,
  /// since starting threads is not worth it for a few.
  void for_each(Index jobs, double steps, const std::function<void(Index)>& job) const {
    constexpr double steps_worth_threads = 1 << 19;
    support::in_parallel(jobs, steps < steps_worth_threads ? 1 : count, [&](std::size_t index) {
      job(static_cast<Index>(index));
      on_progress();
    });
  }
};

constexpr Index pieces_in(Index size, Index piece) { return (size + piece - 1) / piece; }

}  // namespace course::cublas
