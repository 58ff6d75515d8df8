// `course verify`: tests an exercise's checks against its right and wrong answers.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <optional>

#include "cli/command.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/upkeep.hpp"
#include "cli/exercise/verdict.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/places.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

std::vector<std::string> checks_named_by(const Variant& variant) {
  if (variant.right || variant.check == build_check) return {};
  std::vector<std::string> ids{variant.check};
  ids.insert(ids.end(), variant.passes.begin(), variant.passes.end());
  ids.insert(ids.end(), variant.fails.begin(), variant.fails.end());
  return ids;
}

// How the result differs from what answers.toml expects. Empty if it does not.
std::string surprise(const Variant& variant, const ExerciseResult& result) {
  if (variant.right) return result.passed() ? "" : "it must pass";
  std::string message = result.build_error;
  if (message.empty() == (variant.check == build_check)) {
    return message.empty() ? "it must not build" : "it must build";
  }
  for (const auto& check : result.checks) {
    if (!result.build_error.empty()) break;
    const bool must_pass = std::ranges::count(variant.passes, check.id) > 0;
    if (check.status != (must_pass ? Status::passed : Status::failed)) {
      return fmt::format("it must {} `{}`", must_pass ? "pass" : "fail", check.id);
    }
    if (check.id == variant.check) {
      message = fmt::format("{} {} {}", check.case_name, check.machine, check.message);
    }
  }
  for (const auto& text : variant.says) {
    if (!support::contains(support::single_spaced(message), support::single_spaced(text))) {
      return fmt::format("it must be told \"{}\"", text);
    }
  }
  return {};
}

// A wrong answer cannot be tried where the check that rejects it cannot run.
const CheckResult* skipped_check(const Variant& variant, const ExerciseResult& result) {
  for (const auto& check : result.checks) {
    if (check.id == variant.check && check.status == Status::skipped) return &check;
  }
  return nullptr;
}

std::optional<Answer> quicker_form(const Exercise& exercise, const Variant& variant) {
  // Of the checks in `fails` no message is known, so they might fail for the shorter list.
  if (variant.right || !variant.fails.empty()) return std::nullopt;
  // With several sources, the solution's objects serve for those that the answer leaves alone.
  if (exercise.sources.size() != 1) return std::nullopt;
  if (std::ranges::count(checks_named_by(variant), "architectures") > 0) return std::nullopt;
  return for_one_gpu(exercise, variant.answer);
}

class Verify : public Command {
  void declare(Options& options) override {
    options.add("lessons", ids_,
                "Numbers, names of drills, `lessons` or `drills`; everything by default");
    options.add("--device", device_, device_help);
    options.add("--seed", options_.seed, "Chooses the random data, and the answers of --sample");
    options.add("--sample", sample_, "Try the starter, the solution and only this many others");
    options.add("--seeds", seeds_, "Try only the right answers, each on this many seeds");
    options.add("--only", only_, "Try only the answers with this text in their names");
    options.add("--show", show_, "Print every verdict");
    options.add("-j,--jobs", jobs_, "How many answers to try at once");
    options.add("--text", text_, "Also check lessons/: the starter, the README and the hints");
    options.add("--text-only", text_only_, "Check only that");
    options.add("--save-starter", save_, "Save what is in lessons/ as the starter, and stop");
  }

  ExitCode run() override {
    if (save_ && ids_.empty())
      throw std::runtime_error("--save-starter needs a lesson's number, or a drill's name");
    if (seeds_ < 0) throw std::runtime_error("--seeds needs a number of seeds, such as 30");
    if (sample_ < 0) throw std::runtime_error("--sample needs a number of answers, such as 3");
    const std::vector<Exercise> exercises = ids_.empty() ? all_exercises() : find_exercises(ids_);
    options_.devices = choose_devices(device_);
    options_.jobs = 1;
    options_.reuse_results = false;
    for (const Exercise& exercise : exercises) {
      fmt::print("{}\n", exercise.heading());
      if (save_) {
        save_starter(exercise);
        fmt::print("  Saved the starter in {}.\n", path_in_course(exercise.starter_folder));
        continue;
      }
      if (text_ || text_only_) report(check_learner_folder(exercise));
      if (!text_only_) try_answers(exercise);
    }
    if (failures_ > 0) fmt::print("{}.\n", support::counted(failures_, "problem"));
    return failures_ == 0 ? ExitCode::pass : ExitCode::wrong;
  }

  void report(const Problems& problems) {
    for (const auto& problem : problems) fmt::print("  {}  {}\n", style_.red("FAIL"), problem);
    failures_ += problems.size();
  }

  void try_answers(const Exercise& exercise) {
    auto variants = read_variants(exercise);
    if (only_.empty()) report(check_variant_list(exercise, variants));
    std::erase_if(variants, [&](const Variant& v) { return !support::contains(v.name, only_); });
    if (variants.empty()) throw std::runtime_error("no answer has `" + only_ + "` in its name");

    if (seeds_ > 0) std::erase_if(variants, [](const Variant& v) { return !v.right; });
    const std::size_t left_out = keep_sample(variants, sample_, options_.seed);

    if (seeds_ > 0) {
      for (const Variant& variant : variants) sweep_seeds(exercise, variant);
    } else {
      try_each_once(exercise, variants);
    }
    if (left_out > 0) {
      fmt::print("  {}  {} left out of the sample for seed {}\n", style_.yellow("skip"),
                 support::counted(left_out, "known answer"), options_.seed);
    }
  }

  void try_each_once(const Exercise& exercise, const std::vector<Variant>& variants) {
    std::mutex mutex;
    support::in_parallel(variants.size(), jobs_, [&](std::size_t index) {
      const ExerciseResult result = try_answer(exercise, variants[index]);
      const std::scoped_lock lock(mutex);
      judge(variants[index], result);
    });
  }

  void sweep_seeds(const Exercise& exercise, const Variant& variant) {
    std::vector<ExerciseResult> results(seeds_);
    const auto try_seed = [&](std::size_t index, int jobs) {
      GradeOptions options = options_;
      options.seed += index;
      options.jobs = jobs;
      results[index] = grade(exercise, variant.answer, options);
    };
    try_seed(0, jobs_);  // It builds what the others reuse.
    support::in_parallel(results.size() - 1, jobs_,
                         [&](std::size_t index) { try_seed(index + 1, 1); });
    const auto failed = std::ranges::find_if_not(results, &ExerciseResult::passed);
    Variant named = variant;
    named.name += failed == results.end() ? ", on " + support::counted(results.size(), "seed")
                                          : fmt::format(", on seed {}", failed->seed);
    judge(named, failed == results.end() ? results.front() : *failed);
  }

  [[nodiscard]] ExerciseResult try_answer(const Exercise& exercise, const Variant& variant) const {
    GradeOptions options = options_;
    options.only_checks = checks_named_by(variant);
    if (const auto quicker = quicker_form(exercise, variant)) {
      ExerciseResult result = grade(exercise, *quicker, options);
      if (surprise(variant, result).empty()) return result;
    }
    return grade(exercise, variant.answer, options);
  }

  void judge(const Variant& variant, const ExerciseResult& result) {
    const std::string name = (variant.right ? "right: " : "wrong: ") + variant.name;
    if (const CheckResult* skipped = skipped_check(variant, result)) {
      fmt::print("  {}  {}. {}\n", style_.yellow("skip"), name, skipped->message);
      return;
    }
    const std::string problem = surprise(variant, result);
    if (problem.empty()) {
      const auto on_gpu = std::ranges::count_if(result.checks, &CheckResult::ran_on_gpu);
      fmt::print("  {}    {}{}\n", style_.green("ok"), name,
                 on_gpu > 0 ? fmt::format(" ({} on {})", on_gpu, result.gpu) : "");
    } else {
      report({name + ": " + problem});
    }
    if (show_ || !problem.empty()) {
      fmt::print("\n{}", format_checks(result, {.style = style_, .every_failure = true}));
    }
    std::fflush(stdout);
  }

  std::vector<std::string> ids_;
  std::string device_;
  std::string only_;
  GradeOptions options_;
  int jobs_ = support::core_count();
  int seeds_ = 0;
  int sample_ = std::numeric_limits<int>::max();
  bool show_ = false;
  bool text_ = false;
  bool text_only_ = false;
  bool save_ = false;
  Style style_;
  std::size_t failures_ = 0;
};

const Registration<Verify> verify_command("verify",
                                          "Test an exercise's checks on its known answers");

}  // namespace
}  // namespace course::cli
