#include "toolkit.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/tools.hpp"

namespace course::tests {

const std::filesystem::path& work_folder() {
  static const support::ScratchFolder folder;
  return folder.path();
}

std::filesystem::path program_source(const std::string& name) {
  auto copy = work_folder() / name;
  if (!std::filesystem::exists(copy)) {
    std::filesystem::copy_file(std::filesystem::path(COURSE_TEST_PROGRAMS) / name, copy);
  }
  return copy;
}

std::string output_of(const Names& argv) {
  const auto outcome = support::run({.argv = argv, .folder = work_folder()});
  if (!outcome.ok()) throw std::runtime_error(support::join(argv, " ") + ":\n" + outcome.err);
  return outcome.out;
}

std::filesystem::path built_with(const std::string& flags, const std::string& program) {
  static std::map<std::string, std::filesystem::path> built;
  const std::string key = program + ' ' + flags;
  if (const auto found = built.find(key); found != built.end()) return found->second;
  const auto file = work_folder() / ("built-" + std::to_string(built.size()));
  Names arguments{program_source(program), "-o", file};
  for (const auto& flag : support::split_words(flags)) arguments.push_back(flag);
  const auto outcome = support::run(toolchain::nvcc(arguments, work_folder()));
  if (!outcome.ok()) throw std::runtime_error("nvcc " + flags + ":\n" + outcome.out);
  return built[key] = file;
}

std::filesystem::path saved_as(const std::string& name, const std::string& bytes) {
  support::write_file(work_folder() / name, bytes, false);
  return work_folder() / name;
}

support::Outcome run_course(Names arguments, const support::Environment& environment) {
  arguments.insert(arguments.begin(), COURSE_PROGRAM);
  return support::run(
      {.argv = arguments, .folder = work_folder(), .environment = environment, .time_limit = 600});
}

int line_with(const std::string& program, const std::string& text) {
  const std::string source = support::read_file(program_source(program));
  const std::string before = source.substr(0, source.find(text));
  return 1 + static_cast<int>(std::ranges::count(before, '\n'));
}

}  // namespace course::tests
