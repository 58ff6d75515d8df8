#include <fmt/format.h>

#include <algorithm>

#include "cli/teaching/formats.hpp"
#include "cli/teaching/student_names.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

// A leading apostrophe keeps a cell as text.
std::string csv_cell(const std::string& raw) {
  std::string text = support::printable_line(raw);
  if (changes_in_a_spreadsheet(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + support::replace_all(text, "\"", "\"\"") + '"';
}

std::string xml_text(const std::string& raw) {
  std::string text = support::replace_all(support::printable(raw), "&", "&amp;");
  for (const auto& [from, to] : {std::pair{"<", "&lt;"},
                                 {">", "&gt;"},
                                 {"\"", "&quot;"},
                                 {"\uFFFE", "?"},
                                 {"\uFFFF", "?"}}) {
    text = support::replace_all(text, from, to);
  }
  return text;
}

std::string junit_suite(const std::string& student, const ExerciseResult& lesson,
                        const std::string& notes) {
  const std::string suite = xml_text(fmt::format("{}.{}-{}", student, lesson.kind, lesson.id));
  std::string cases;
  for (const auto& check : lesson.checks) {
    cases += fmt::format(R"(    <testcase classname="{}" name="{}")", suite, xml_text(check.name));
    if (check.status == Status::passed) {
      cases += "/>\n";
      continue;
    }
    const std::string text = xml_text(lesson.explain(check));
    const char* element = check.status == Status::skipped         ? "skipped"
                          : check.status == Status::not_simulated ? "error"
                                                                  : "failure";
    cases += fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", element,
                         xml_text(check.message.substr(0, check.message.find('\n'))), text);
  }
  if (!notes.empty()) cases += "    <system-err>" + xml_text(notes) + "</system-err>\n";
  const auto count = [&](Status status) {
    return std::ranges::count(lesson.checks, status, &CheckResult::status);
  };
  return fmt::format(
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}"
      "  </testsuite>\n",
      suite, lesson.checks.size(), count(Status::failed) + count(Status::not_run),
      count(Status::not_simulated), count(Status::skipped), cases);
}

}  // namespace

std::string class_csv(const std::vector<Marks>& students) {
  std::string text = "name";
  for (const auto& lesson : students.at(0).lessons) text += ',' + lesson.label();
  text += ",score,max_score,not_simulated,from_starter,attention\r\n";
  const auto names = unique_names(students);
  for (std::size_t index = 0; index < students.size(); ++index) {
    const Marks& student = students[index];
    text += csv_cell(names[index].text);
    std::vector<std::string> to_review;
    for (const auto& lesson : student.lessons) {
      text += fmt::format(",{}", lesson.score());
      if (lesson.exit_code() == ExitCode::not_simulated) to_review.push_back(lesson.label());
    }
    text += fmt::format(",{},{},{},{},{}\r\n", student.score(), student.max_score(),
                        csv_cell(support::listed(to_review)),
                        csv_cell(support::listed(student.from_starter())),
                        csv_cell(support::join(student.warnings, " ")));
  }
  return text;
}

std::string class_junit(const std::vector<Marks>& students) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  const auto names = unique_names(students);
  for (std::size_t index = 0; index < students.size(); ++index) {
    for (const auto& lesson : students[index].lessons) {
      text += junit_suite(names[index].text, lesson, remarks(students[index]));
    }
  }
  return text + "</testsuites>\n";
}

}  // namespace course::cli
