/// @file
/// A learner's own small checkout, with lessons 01 and 02, driven by the real `course`.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace course::testing {
namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

class Learner {
 public:
  Learner() {
    for (const auto& entry : fs::directory_iterator(source_ / "tests" / "lessons")) {
      const std::string name = entry.path().filename();
      if (name.starts_with("01-") || name.starts_with("02-")) copy_lesson(name);
    }
    fs::copy_file(source_ / "tests/lessons/order.toml", root / "tests/lessons/order.toml");
    for (const char* name : {"common", "scripts"})
      fs::create_directory_symlink(source_ / name, root / name);
    support::write_file(root / "lessons/02-bounds/hints.md", hints);
  }

  [[nodiscard]] support::Process command(std::vector<std::string> arguments) const {
    const fs::path build = support::environment_variable("COURSE_BUILD").value();
    arguments.insert(arguments.begin(), build / "bin" / "course");
    return {.argv = arguments,
            .folder = root,
            .environment = {{"COURSE_ROOT", root.string()},
                            {"COURSE_NO_BUILD", "1"},
                            {"COURSE_DEVICE", "sim"}},
            .streams = support::Streams::merge};
  }

  support::Outcome course(std::vector<std::string> arguments) const {
    return support::run(command(std::move(arguments)));
  }

  /// Without root's right to write whatever the permissions say.
  support::Outcome course_as_ordinary_user(std::vector<std::string> arguments) const {
    support::Process process = command(std::move(arguments));
    if (geteuid() == 0) {
      process.argv.insert(process.argv.begin(),
                          {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"});
    }
    return support::run(process);
  }

  /// A lesson's line in `course progress`.
  [[nodiscard]] std::string row(const std::string& id) const {
    for (const auto& line : support::lines_of(course({"progress"}).out)) {
      if (line.find(id + "  ") == 2) return line;
    }
    return {};
  }

  /// Saves each file of the solution by renaming a new file over the old one.
  void solve(const std::string& id) const {
    for (const auto& lesson : fs::directory_iterator(root / "solutions")) {
      if (!lesson.path().filename().string().starts_with(id)) continue;
      for (const auto& file : fs::directory_iterator(lesson)) {
        support::write_file(root / "lessons" / lesson.path().filename() / file.path().filename(),
                            support::read_file(file));
      }
    }
  }

  /// From the real checkout into a folder of this one.
  void copy(const fs::path& from, const fs::path& to) const {
    fs::create_directories(root / to);
    fs::copy(source_ / from, root / to, fs::copy_options::recursive);
  }

  static void append(const fs::path& file, const std::string& text) {
    support::write_file(file, support::read_file(file) + text);
  }

 private:
  static constexpr const char* hints =
      "## Anything else\n"
      "<details><summary>1</summary>\n\nA nudge.\n\n</details>\n"
      "<details><summary>2</summary>\n\nNearly\nthe answer:\n\n```cpp\nif (i < "
      "n)\n```\n\n</details>\n"
      "## The list (`architectures`)\n"
      "<details><summary>1</summary>\n\nLook in the list.\n\n</details>\n";

  void copy_lesson(const std::string& name) const {
    const fs::path checks = fs::path("tests/lessons") / name;
    copy(checks, checks);
    copy(checks / "starter", "lessons/" + name);
    copy("solutions/" + name, "solutions/" + name);
  }

  const fs::path source_ = support::environment_variable("COURSE_ROOT").value();
  const support::ScratchFolder scratch_;

 public:
  const fs::path root = scratch_.path() / "mon cours à moi";
  const fs::path answer = root / "lessons/02-bounds/scale.cu";
  const fs::path state = root / ".course/progress.json";
};

}  // namespace course::testing
