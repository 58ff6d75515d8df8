#include "cli/teaching/marks.hpp"

#include "support/text.hpp"

namespace course::cli {

int Marks::score() const {
  int sum = 0;
  for (const auto& lesson : lessons) sum += lesson.score();
  return sum;
}

int Marks::max_score() const {
  int sum = 0;
  for (const auto& lesson : lessons) sum += lesson.max_score();
  return sum;
}

std::vector<std::string> Marks::from_starter() const {
  std::vector<std::string> names;
  for (const auto& [id, files] : origins) {
    for (const auto& file : files) {
      if (file.path.empty()) names.push_back(id + "/" + file.name);
    }
  }
  return names;
}

std::string remarks(const Marks& student) {
  std::string text;
  for (const auto& warning : student.warnings) text += "Attention: " + warning + "\n";
  const auto names = student.from_starter();
  if (!names.empty()) text += "From the starter: " + support::listed(names) + "\n";
  return text;
}

}  // namespace course::cli
