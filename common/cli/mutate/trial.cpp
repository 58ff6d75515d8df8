#include "cli/mutate/trial.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "cli/exercise/variants.hpp"

namespace course::cli {

MutantTrial::MutantTrial(const Exercise& exercise, Answer solution, GradeOptions options)
    : exercise_(exercise), solution_(std::move(solution)), options_(std::move(options)) {
  options_.jobs = 1;
  const ExerciseResult whole = grade(exercise_, solution_, options_);
  if (!whole.passed()) {
    throw std::runtime_error("the solution of " + exercise_.label() + " does not pass");
  }

  const auto quicker = for_one_gpu(exercise_, solution_);
  std::chrono::duration<double> slowest{};
  const bool reuse_results = std::exchange(options_.reuse_results, false);
  for (const CheckResult& check : whole.checks) {
    if (check.status != Status::passed) continue;
    checks_.push_back(check.id);
    const auto start = std::chrono::steady_clock::now();
    if (quicker && run_one_check(*quicker, check.id).passed()) one_gpu_checks_.push_back(check.id);
    slowest = std::max<decltype(slowest)>(slowest, std::chrono::steady_clock::now() - start);
  }
  options_.reuse_results = reuse_results;
  // Many mutants loop for ever. None that is as good as the solution takes this long.
  if (one_gpu_checks_.size() + 1 >= checks_.size()) {
    options_.time_limit = std::min(exercise_.time_limit, 1 + 2 * slowest.count());
  }
}

Fate MutantTrial::fate_of(const Mutant& mutant) {
  Answer answer = solution_;
  answer.files.at(mutant.file) = mutant.text;
  const auto quicker =
      mutant.file == exercise_.architectures ? std::nullopt : for_one_gpu(exercise_, answer);
  const auto quicker_solution = for_one_gpu(exercise_, solution_);
  for (const std::string& check : likeliest_killers_first(mutant.file)) {
    const bool is_quick = quicker && std::ranges::count(one_gpu_checks_, check) > 0;
    const Answer& unchanged = is_quick ? *quicker_solution : solution_;
    const ExerciseResult result = run_one_check(is_quick ? *quicker : answer, check,
                                                mutant.keeps_host_code ? &unchanged : nullptr);
    if (!result.build_error.empty()) return Fate::does_not_build;
    if (result.checks.front().is_fine()) continue;
    if (is_quick || one_gpu_checks_.empty()) note_killer(mutant.file, check);
    return Fate::killed;
  }
  return Fate::survived;
}

ExerciseResult MutantTrial::run_one_check(const Answer& answer, const std::string& check,
                                          const Answer* same_host_code) const {
  GradeOptions options = options_;
  options.same_host_code = same_host_code;
  options.only_checks = {check};
  return grade(exercise_, answer, options);
}

std::vector<std::string> MutantTrial::likeliest_killers_first(const std::string& file) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = checks_by_file_.try_emplace(file, checks_);
  if (is_new) {
    std::ranges::stable_partition(entry->second, [&](const std::string& check) {
      return std::ranges::count(one_gpu_checks_, check) > 0;
    });
  }
  return entry->second;
}

// Neighbouring mutants tend to fail the same check.
void MutantTrial::note_killer(const std::string& file, const std::string& check) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string>& checks = checks_by_file_.at(file);
  const auto killer = std::ranges::find(checks, check);
  std::rotate(checks.begin(), killer, killer + 1);
}

}  // namespace course::cli
