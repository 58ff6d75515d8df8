#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/lesson/result_json.hpp"
#include "cli/teaching/formats.hpp"
#include "support/text.hpp"

namespace course::cli {

std::string class_json(const std::vector<Marks>& students) {
  nlohmann::json json;
  for (const auto& student : students) {
    nlohmann::json entry = lessons_json(student.lessons);
    entry["name"] = student.name;
    entry["passed"] = exit_code_of(student.lessons) == ExitCode::pass;
    entry["score"] = student.score();
    entry["max_score"] = student.max_score();
    json["submissions"].push_back(std::move(entry));
  }
  return json_text(json);
}

std::string gradescope_json(const Marks& student) {
  nlohmann::json json;
  json["score"] = student.score();
  json["tests"] = nlohmann::json::array();
  for (const auto& lesson : student.lessons) {
    int number = 0;
    for (const auto& check : lesson.checks) {
      nlohmann::json& test = json["tests"].emplace_back();
      test["name"] = fmt::format("Lesson {}: {}", lesson.id, check.name);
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
  json["tests"] = nlohmann::json::array();
  for (const auto& lesson : student.lessons) {
    for (const auto& check : lesson.checks) {
      if (check.max_score == 0) continue;  // The reporter gives every test the same weight.
      const std::string text = lesson.explain(check);
      nlohmann::json& test = json["tests"].emplace_back();
      test["name"] = fmt::format("Lesson {}: {}", lesson.id, check.name);
      test["status"] = check.status == Status::passed ? "pass" : "fail";
      test["score"] = check.score();
      // It all has to fit in one environment variable.
      test["message"] = support::replace_all(text.substr(0, 160), "\n", " ");
    }
  }
  return json_text(json);
}

}  // namespace course::cli
