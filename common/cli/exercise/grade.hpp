/// @file
/// Grades one answer to one exercise. Every command that gives a verdict comes through here.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/device.hpp"
#include "cli/exercise/answer.hpp"
#include "cli/exercise/result.hpp"
#include "support/parallel.hpp"

namespace course::cli {

inline constexpr std::uint64_t default_seed = 1;

struct GradeOptions {
  Devices devices;  ///< The simulator always runs; a real GPU runs the `[gpu]` checks too
  std::uint64_t seed = default_seed;
  std::vector<std::string> only_checks;
  std::string only_case;
  int jobs = support::core_count();
  double time_limit = 0;      ///< For each check; 0 takes the exercise's
  bool reuse_results = true;  ///< Takes the verdicts of an unchanged answer from the cache
  const Answer* same_host_code = nullptr;  ///< See BuildOptions
  bool show_progress = false;
  const std::atomic<bool>* cancel = nullptr;  ///< Once it is set, the result means nothing
};

/// Whatever the answer does ends up in the result. Throws only for trouble with the set-up.
/// Safe to call from several threads and processes at once.
ExerciseResult grade(const Exercise& exercise, const Answer& answer, const GradeOptions& options);

inline ExerciseResult grade(const Exercise& exercise, const std::filesystem::path& folder,
                            const GradeOptions& options) {
  return grade(exercise, read_answer(exercise, folder), options);
}

}  // namespace course::cli
