#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/exercise/result_json.hpp"
#include "cli/teaching/formats.hpp"
#include "cli/teaching/student_names.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

nlohmann::json origins_json(const std::vector<FileOrigin>& origins) {
  auto files = nlohmann::json::array();
  for (const auto& origin : origins) {
    nlohmann::json& file = files.emplace_back();
    file["name"] = origin.name;
    file["source"] = origin.path.empty() ? "starter" : "submission";
    if (!origin.path.empty()) file["path"] = origin.path;
    file["edited"] = origin.edited;
  }
  return files;
}

nlohmann::json marks_json(const Marks& student) {
  nlohmann::json json = lessons_json(student.lessons);
  for (auto& lesson : json["lessons"]) {
    const auto origins = student.origins.find(lesson["id"].get<std::string>());
    if (origins != student.origins.end()) lesson["files"] = origins_json(origins->second);
  }
  json["name"] = student.name;
  json["passed"] = exit_code_of(student.lessons) == ExitCode::pass;
  json["score"] = student.score();
  json["max_score"] = student.max_score();
  json["warnings"] = student.warnings;
  return json;
}

// GitHub acts on a line of a log that starts with "::", even after spaces.
std::string quoted_for_log(const std::string& text, std::size_t longest) {
  const std::string start = text.size() > longest ? text.substr(0, longest) + "..." : text;
  return "| " + support::replace_all(support::trim(start), "\n", "\n| ");
}

// The reporter prints `line_no` unless it is 0. Of a test that failed it prints `test_code`, and
// never `message`.
nlohmann::json reporter_tests(const Marks& student, std::size_t longest_text) {
  auto tests = nlohmann::json::array();
  std::string notes = remarks(student);  // Shown once, with the first test
  for (const auto& lesson : student.lessons) {
    std::string previous;
    for (const auto& check : lesson.checks) {
      if (check.max_score == 0) continue;  // The reporter gives every test the same weight.
      const std::string text = lesson.explain(check);
      const bool passed = check.status == Status::passed;
      nlohmann::json& test = tests.emplace_back();
      test["name"] = support::capitalized(lesson.label()) + ": " + check.name;
      test["status"] = passed ? "pass" : "fail";
      test["score"] = check.score();
      test["line_no"] = 0;
      test["message"] =
          support::printable_line(text.substr(0, std::min<std::size_t>(160, longest_text)));
      std::string shown = std::exchange(notes, "");
      if (!passed) shown += text == std::exchange(previous, text) ? "The same as above." : text;
      if (!shown.empty()) test["test_code"] = quoted_for_log(shown, longest_text);
    }
  }
  return tests;
}

}  // namespace

std::string class_json(const std::vector<Marks>& students,
                       const std::vector<std::string>& left_out) {
  nlohmann::json json;
  const auto names = unique_names(students);
  for (std::size_t index = 0; index < students.size(); ++index) {
    json["submissions"].emplace_back(marks_json(students[index]))["unique_name"] =
        names[index].text;
  }
  json["left_out"] = left_out;
  return json_text(json);
}

std::string submission_json(const Marks& student) { return json_text(marks_json(student)); }

std::string gradescope_json(const Marks& student) {
  nlohmann::json json;
  json["score"] = student.score();
  if (const std::string notes = remarks(student); !notes.empty()) {
    json["output"] = support::wrap(notes);
    json["output_format"] = "text";
  }
  json["tests"] = nlohmann::json::array();
  for (const auto& lesson : student.lessons) {
    int number = 0;
    for (const auto& check : lesson.checks) {
      nlohmann::json& test = json["tests"].emplace_back();
      test["name"] = support::capitalized(lesson.label()) + ": " + check.name;
      test["number"] = fmt::format("{}.{}", lesson.id, ++number);
      test["score"] = check.score();
      test["max_score"] = check.max_score;
      test["output"] = support::wrap(lesson.explain(check));
      test["output_format"] = "text";  // It quotes the student's code, which is no HTML.
      test["visibility"] = "visible";
    }
  }
  return json_text(json);
}

std::string classroom_json(const Marks& student) {
  nlohmann::json json;
  json["version"] = 1;
  json["status"] = exit_code_of(student.lessons) == ExitCode::pass ? "pass" : "fail";
  json["max_score"] = student.max_score();
  // In base64 it has to fit in one environment variable, which Linux limits to 128 KiB.
  constexpr std::size_t most_bytes = 90U << 10;
  for (std::size_t longest_text = 4000;; longest_text /= 2) {
    json["tests"] = reporter_tests(student, longest_text);
    std::string text = json_text(json);
    if (text.size() <= most_bytes || longest_text == 0) return text;
  }
}

}  // namespace course::cli
