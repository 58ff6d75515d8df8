#include "cli/lesson/lesson.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "cli/lesson/manifest.hpp"
#include "cli/places.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

fs::path lesson_tests() { return course_root() / "tests" / "lessons"; }

// The folders decide which lessons there are, and the manifest only orders them. So a lesson can be
// added or removed without an edit of the manifest.
std::vector<std::string> lesson_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(lesson_tests())) {
    if (fs::exists(entry.path() / "lesson.toml")) names.push_back(entry.path().filename());
  }
  const std::vector<std::string> listed = read_manifest().lessons;
  std::ranges::sort(names, {}, [&](const std::string& name) {
    return std::pair(std::ranges::find(listed, name) - listed.begin(), name);
  });
  return names;
}

std::string id_of(const std::string& name) { return name.substr(0, name.find('-')); }

Lesson load_lesson(const std::string& name) {
  const std::string id = id_of(name);
  const fs::path checks = lesson_tests() / name;
  const ExerciseLayout layout{.kind = "lesson",
                              .id = id,
                              .name = name,
                              .learner_folder = course_root() / "lessons" / name,
                              .starter_folder = checks / "starter",
                              .solution_folder = course_root() / "solutions" / name,
                              .checks_folder = checks,
                              .checks_target = "checks-" + id,
                              .checks_objects = id + "-objects.txt"};
  return with_settings({layout}, checks / "lesson.toml");
}

}  // namespace

std::vector<Lesson> all_lessons() {
  std::vector<Lesson> lessons;
  for (const auto& name : lesson_names()) lessons.push_back(load_lesson(name));
  return lessons;
}

Lesson find_lesson(std::string_view id) {
  const std::string wanted = (id.size() == 1 ? "0" : "") + std::string(id);
  std::vector<std::string> ids;
  for (const auto& name : lesson_names()) {
    if (wanted == name || wanted == id_of(name)) return load_lesson(name);
    ids.push_back(id_of(name));
  }
  throw std::runtime_error(fmt::format("there is no lesson `{}`. The lessons are {}",
                                       support::printable(id), support::listed(ids)));
}

}  // namespace course::cli
