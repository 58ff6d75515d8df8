#include "cli/lesson/catalog.hpp"

#include <algorithm>
#include <cctype>

#include "cli/lesson/drill.hpp"
#include "cli/lesson/lesson.hpp"

namespace course::cli {

std::vector<Exercise> all_exercises() { return find_exercises({"lessons", "drills"}); }

Exercise find_exercise(std::string_view id) {
  const bool is_number = id.empty() || std::isdigit(static_cast<unsigned char>(id[0])) != 0;
  return is_number ? find_lesson(id) : find_drill(id);
}

std::vector<Exercise> find_exercises(const std::vector<std::string>& ids) {
  if (ids.empty()) return all_lessons();
  std::vector<Exercise> exercises;
  for (const auto& id : ids) {
    for (Exercise& exercise : id == "lessons"  ? all_lessons()
                              : id == "drills" ? all_drills()
                                               : std::vector{find_exercise(id)}) {
      if (std::ranges::count(exercises, exercise.id, &Exercise::id) == 0)
        exercises.push_back(std::move(exercise));
    }
  }
  return exercises;
}

}  // namespace course::cli
