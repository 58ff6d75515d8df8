#include "cli/places.hpp"

#include <fmt/format.h>

#include <mutex>
#include <set>
#include <stdexcept>

#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

// The folder above bin/course: the build folder, or the prefix of an installed copy.
fs::path own_prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

void require_checkout() {
  if (!in_checkout()) {
    throw std::runtime_error(
        "this command needs a checkout of the course: run its scripts/course instead");
  }
}

}  // namespace

bool in_checkout() { return fs::exists(own_prefix() / "CMakeCache.txt"); }

fs::path course_root() {
  require_checkout();
  return support::environment_variable("COURSE_ROOT").value_or(COURSE_CONFIGURED_ROOT);
}

fs::path build_folder() {
  require_checkout();
  return own_prefix();
}

void build_targets(const std::vector<std::string>& targets) {
  // scripts/course and the tests set COURSE_NO_BUILD when all that is needed is built already.
  if (!in_checkout() || support::environment_variable("COURSE_NO_BUILD")) return;
  static std::mutex mutex;
  static std::set<std::string> built;
  const std::scoped_lock guard(mutex);

  support::Process cmake{
      .argv = {toolchain::cmake_program(), "--build", build_folder(), "--target"},
      .streams = support::Streams::merge};
  const std::size_t fixed_words = cmake.argv.size();
  for (const auto& target : targets) {
    if (!built.contains(target)) cmake.argv.push_back(target);
  }
  if (cmake.argv.size() == fixed_words) return;
  cmake.on_tick = [&](double seconds) {
    if (seconds < 1) return;
    show_status(fmt::format("Building {}, once ({:.0f} s)", support::listed(targets), seconds));
  };

  const support::FileLock lock(build_folder() / "build.lock");
  const auto outcome = support::run(cmake);
  show_status("");
  if (!outcome.ok()) {
    throw std::runtime_error(
        fmt::format("cannot build {}:\n{}", support::listed(targets), outcome.out));
  }
  built.insert(targets.begin(), targets.end());
}

fs::path simulator_library() {
  build_targets({"cudart"});
  const fs::path library = own_prefix() / "lib" / "libcourse-cudart.so";
  if (!fs::exists(library))
    throw std::runtime_error("the simulator is missing: " + library.string());
  return library;
}

fs::path course_include_folder() {
  return in_checkout() ? course_root() / "common" : own_prefix() / "include";
}

std::string put_first(const fs::path& folder, const char* variable) {
  const auto others = support::environment_variable(variable);
  return folder.string() + (others ? ':' + *others : "");
}

std::string path_in_course(const fs::path& path) { return path.lexically_relative(course_root()); }

std::string shown_path(const fs::path& path) {
  const fs::path relative = fs::weakly_canonical(path).lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

}  // namespace course::cli
