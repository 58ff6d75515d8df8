/// @file
/// Finds out whether a mutant passes its exercise, with as little work as that takes.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cli/exercise/grade.hpp"
#include "cli/mutate/mutants.hpp"

namespace course::cli {

enum class Fate { does_not_build, killed, survived };

class MutantTrial {
 public:
  /// Grades the solution first, and throws if it does not pass.
  MutantTrial(const Exercise& exercise, Answer solution, GradeOptions options);

  /// Safe to call from several threads.
  Fate fate_of(const Mutant& mutant);

 private:
  [[nodiscard]] ExerciseResult run_one_check(const Answer& answer, const std::string& check,
                                             const Answer* same_host_code = nullptr) const;
  std::vector<std::string> likeliest_killers_first(const std::string& file);
  void note_killer(const std::string& file, const std::string& check);

  const Exercise& exercise_;
  const Answer solution_;
  GradeOptions options_;
  std::vector<std::string> checks_;
  /// The checks that the solution passes when it is compiled for the simulated GPU alone, which is
  /// quicker.
  std::vector<std::string> one_gpu_checks_;
  std::mutex mutex_;
  std::map<std::string, std::vector<std::string>> checks_by_file_;
};

}  // namespace course::cli
