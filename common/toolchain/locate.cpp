#include "toolchain/locate.hpp"

#include <stdexcept>

#include "support/process.hpp"

namespace course::toolchain {
namespace fs = std::filesystem;
namespace {

// An installed copy may run on a machine where the configured path does not exist.
fs::path configured_or_on_path(const fs::path& configured, const std::string& name) {
  if (fs::exists(configured)) return configured;
  if (auto found = support::find_program(name)) return *found;
  throw std::runtime_error("cannot find `" + name + "`: install it, or put it on PATH");
}

}  // namespace

fs::path toolkit_program(const std::string& name) {
  if (auto found = support::find_program(name)) return *found;
  return configured_or_on_path(fs::path(COURSE_CONFIGURED_TOOLKIT) / name, name);
}

fs::path toolkit_include_folder() { return COURSE_CONFIGURED_CUDA_INCLUDE; }

fs::path toolkit_library_folder() { return COURSE_CONFIGURED_CUDA_LIBRARIES; }

fs::path host_compiler() {
  if (auto chosen = support::environment_variable("NVCC_CCBIN")) {
    return fs::is_directory(*chosen) ? fs::path(*chosen) / "g++" : fs::path(*chosen);
  }
  return configured_or_on_path(COURSE_CONFIGURED_CXX, "g++");
}

fs::path cmake_program() { return configured_or_on_path(COURSE_CONFIGURED_CMAKE, "cmake"); }

}  // namespace course::toolchain
