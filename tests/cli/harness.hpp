/// @file
/// Runs the `course` program as a user would.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "cli/lesson/lesson.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace course::test {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using nlohmann::json;
using Words = std::vector<std::string>;

inline support::Process course_process(Words arguments, support::Environment environment = {}) {
  arguments.insert(arguments.begin(), cli::build_folder() / "bin/course");
  environment.try_emplace("COURSE_DEVICE", "sim");
  return {.argv = std::move(arguments), .environment = std::move(environment)};
}

inline support::Outcome run_course(Words arguments, support::Environment environment = {}) {
  return support::run(course_process(std::move(arguments), std::move(environment)));
}

/// The same process, as the last arguments of another program.
inline support::Process started_by(const Words& wrapper, support::Process process) {
  process.argv.insert(process.argv.begin(), wrapper.begin(), wrapper.end());
  return process;
}

inline fs::path fixture(const std::string& name) {
  return cli::course_root() / "tests/cli/fixtures" / name;
}

/// Lesson 02's solution, with one piece of it replaced.
inline std::string solution_with(const std::string& old_text = "",
                                 const std::string& new_text = "") {
  std::string text = support::read_file(cli::find_lesson("02").solution_folder / "scale.cu");
  const auto at = text.find(old_text);
  REQUIRE(at != std::string::npos);
  return text.replace(at, old_text.size(), new_text);
}

/// Writes an answer to lesson 02 that fails the check `tail` as fixtures/misbehave.inc describes.
inline void write_misbehaving_answer(const fs::path& folder, const std::string& how) {
  const std::string start = "if (n == 0) return;";
  support::write_file(
      folder / "scale.cu",
      "#include <signal.h>\n#include <unistd.h>\n#include <cstring>\n" +
          solution_with(start, support::read_file(fixture("misbehave.inc")) + start));
  support::write_file(folder / "architectures.txt", "# " + how + "\nsm_75 sm_86 compute_75\n");
}

/// Undoes the folding of lines.
inline std::string unfolded(const std::string& text) { return support::single_spaced(text); }

}  // namespace course::test
