/// @file
/// Two profiled programs side by side: what differs, and which is faster.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "estimate/kernel_profile.hpp"

namespace course::views {

struct ProfiledProgram {
  std::string file;
  std::vector<estimate::KernelProfile> kernels;  ///< At least one

  /// It was too large to simulate whole, so its profile ends where it first reads a result.
  [[nodiscard]] bool is_sampled() const;
  [[nodiscard]] double estimated_seconds() const;
  /// Nothing unless every kernel was timed on a GPU.
  [[nodiscard]] std::optional<double> measured_seconds() const;
};

using ProgramPair = std::array<ProfiledProgram, 2>;

/// A measurement decides if there is one. Otherwise the estimate does.
struct Ranking {
  bool is_measured = false;
  std::size_t leader = 0;  ///< The program whose kernels take less time
  double speedup = 1;      ///< The other's time, over the leader's
  double margin = 0;       ///< A lead of this share or less proves nothing

  [[nodiscard]] bool is_too_close() const { return speedup <= 1 + margin; }
};

Ranking rank(const ProgramPair& programs);

std::string describe_comparison(const ProgramPair& programs);

/// As docs/profiling.md describes it.
std::string comparison_json(const ProgramPair& programs);

}  // namespace course::views
