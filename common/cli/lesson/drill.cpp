#include "cli/lesson/drill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "cli/lesson/nearest.hpp"
#include "cli/places.hpp"
#include "grading/drill/check_ids.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

fs::path drill_tests() { return course_root() / "tests" / "drills"; }

std::string without_prefix(std::string_view name) {
  constexpr std::string_view prefix = "drill-";
  return std::string(name.starts_with(prefix) ? name.substr(prefix.size()) : name);
}

Exercise load_drill(const std::string& name) {
  const fs::path checks = drill_tests() / name;
  Exercise drill{{.kind = "drill",
                  .id = name,
                  .name = "drills/" + name,
                  .learner_folder = course_root() / "lessons" / "drills" / name,
                  .starter_folder = checks / "starter",
                  .solution_folder = course_root() / "solutions" / "drills" / name,
                  .checks_folder = checks,
                  .checks_target = "checks-" + name,
                  .checks_objects = name + "-objects.txt"}};
  drill.editable = {support::replace_all(name, "-", "_") + ".cu"};
  drill.steps = {"Correct", "Fast"};
  drill.architectures = "architectures.txt";
  drill.default_files = {{drill.architectures, "sm_86\ncompute_75\n"}};
  drill = with_settings(std::move(drill), checks / "drill.toml");
  if (drill.topic.empty() || std::ranges::count(drill_levels, drill.level) == 0) {
    throw std::runtime_error(shown_path(checks / "drill.toml") +
                             ": a drill needs a `topic`, and a `level` of easy, medium or hard");
  }
  return drill;
}

}  // namespace

std::vector<std::string> drill_names() {
  std::vector<std::string> names;
  std::error_code no_such_folder;
  for (const auto& entry : fs::directory_iterator(drill_tests(), no_such_folder)) {
    if (fs::exists(entry.path() / "drill.toml")) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::vector<Exercise> all_drills() {
  std::vector<Exercise> drills;
  for (const auto& name : drill_names()) drills.push_back(load_drill(name));
  return drills;
}

bool names_drill(std::string_view name) {
  return in_checkout() && std::ranges::count(drill_names(), without_prefix(name)) > 0;
}

Exercise find_drill(std::string_view name) {
  if (names_drill(name)) return load_drill(without_prefix(name));
  throw std::runtime_error(fmt::format("there is no drill `{}`. {}`make drills` lists them all",
                                       support::printable_line(name),
                                       suggestion(without_prefix(name), drill_names())));
}

bool is_check_of_speed(std::string_view check) {
  return std::ranges::count(grading::drill::checks_of_speed, check) > 0;
}

}  // namespace course::cli
