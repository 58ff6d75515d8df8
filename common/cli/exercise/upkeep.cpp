#include "cli/exercise/upkeep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/exercise/checks.hpp"
#include "cli/exercise/hints.hpp"
#include "cli/exercise/result.hpp"
#include "cli/places.hpp"
#include "grading/drill/check_ids.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

// All drills have the same checks, which saves building those of each.
std::vector<CheckPlan> planned_checks(const Exercise& exercise) {
  if (!exercise.is_drill()) return list_checks(exercise);
  std::vector<CheckPlan> plans;
  for (const auto id : grading::drill::checks_of_correctness) plans.push_back({std::string(id)});
  for (const auto id : grading::drill::checks_of_speed) plans.push_back({std::string(id)});
  return plans;
}

}  // namespace

Problems starter_drift(const std::string& file, const std::string& starter,
                       const std::string& solution) {
  auto solved = support::lines_of(solution);
  for (auto& line : solved) line = support::trim(line);
  auto position = solved.begin();
  bool in_gap = false;
  int number = 0;
  for (const auto& raw : support::lines_of(starter)) {
    ++number;
    const std::string line = support::trim(raw);
    in_gap = !line.empty() && (in_gap || support::contains(line, "TODO"));
    if (in_gap || line.empty()) continue;
    position = std::find(position, solved.end(), line);
    if (position == solved.end()) {
      return {fmt::format("starter/{}:{}: outside a gap, and not next in the solution: {}", file,
                          number, line)};
    }
    ++position;
  }
  return {};
}

Problems check_variant_list(const Exercise& exercise, const std::vector<Variant>& variants) {
  Problems problems;
  const auto right = std::ranges::count_if(variants, &Variant::right);
  const auto wrong = std::ssize(variants) - right - 1;
  if (exercise.is_drill() && wrong < 2) {
    problems.emplace_back("answers.toml needs at least two wrong answers");
  } else if (!exercise.is_drill() && (right - 1 < 2 || wrong < 5)) {
    problems.emplace_back("answers.toml needs at least two right answers and five wrong ones");
  }
  std::set<std::string> seen;
  for (const auto& variant : variants) {
    if (!seen.insert(variant.answer.fingerprint() + variant.check).second) {
      problems.push_back("`" + variant.name + "` is the same as an earlier answer");
    }
  }
  if (exercise.is_drill()) return problems;  // Its starter is blank, or has a bug on purpose.
  for (const auto& file : exercise.editable) {
    const auto drift = starter_drift(file, variants.at(1).answer.files.at(file),
                                     variants.at(0).answer.files.at(file));
    problems.insert(problems.end(), drift.begin(), drift.end());
  }
  return problems;
}

Problems check_learner_folder(const Exercise& exercise) {
  Problems problems;
  if (read_exercise_files(exercise.learner_folder) !=
      read_exercise_files(exercise.starter_folder)) {
    problems.push_back(fmt::format("{} differs from the saved starter: see --save-starter",
                                   path_in_course(exercise.learner_folder)));
  }
  const std::string heading = "# " + exercise.heading() + "\n";
  if (!support::read_file(exercise.learner_folder / "README.md").starts_with(heading)) {
    problems.push_back("README.md must start with " + support::trim(heading));
  }

  const auto topics = read_hints(exercise);
  std::set<std::string> ids{std::string(build_check)};
  for (const auto& plan : planned_checks(exercise)) {
    ids.insert(plan.id);
    const HintTopic* topic = hints_for(topics, plan.id);
    if (plan.on_simulator && (topic == nullptr || topic->hints.empty())) {
      problems.push_back("hints.md has no hint for the check `" + plan.id + "`");
    }
  }
  for (const auto& topic : topics) {
    for (const auto& id : topic.checks) {
      if (!ids.contains(id)) problems.push_back("hints.md names `" + id + "`, which is no check");
    }
  }
  return problems;
}

void save_starter(const Exercise& exercise) {
  const Files files = read_exercise_files(exercise.learner_folder);
  fs::create_directories(exercise.starter_folder);
  for (const auto& [name, text] : read_exercise_files(exercise.starter_folder)) {
    if (!files.contains(name)) fs::remove(exercise.starter_folder / name);
  }
  for (const auto& [name, text] : files) {
    const fs::path path = exercise.starter_folder / name;
    if (!fs::exists(path) || support::read_file(path) != text) support::write_file(path, text);
  }
}

}  // namespace course::cli
