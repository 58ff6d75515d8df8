#include "cli/run/kernel_times.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>

#include "binary/names.hpp"
#include "cli/exercise/compile.hpp"
#include "cli/fetched.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"
#include "toolchain/tools.hpp"

namespace course::cli {
namespace {

struct TimedLaunch {
  double seconds = 0;
  model::Dim3 grid, block;
};

std::map<std::string, std::vector<TimedLaunch>> launches_by_name(std::string_view log) {
  std::map<std::string, std::vector<TimedLaunch>> launches;
  std::istringstream lines{std::string(log)};
  double nanoseconds = 0;
  model::Dim3 grid;
  model::Dim3 block;
  std::string symbol;
  while (lines >> nanoseconds >> grid.x >> grid.y >> grid.z >> block.x >> block.y >> block.z >>
         symbol) {
    launches[binary::demangle(symbol)].push_back({nanoseconds * 1e-9, grid, block});
  }
  return launches;
}

}  // namespace

support::Environment timing_kernels(const std::filesystem::path& log) {
  const std::string source = support::read_file(course_root() / "common/bench/kernel_times.cpp");
  const LibraryFolders cupti = find_or_fetch("cupti");
  const std::vector<std::string> argv{toolchain::host_compiler(),
                                      "-shared",
                                      "-fPIC",
                                      "-o",
                                      "timer.so",
                                      "timer.cpp",
                                      "-I" + cupti.include.string(),
                                      "-I" + toolchain::toolkit_include_folder().string(),
                                      "-L" + cupti.lib.string(),
                                      "-lcupti",
                                      "-Wl,-rpath," + cupti.lib.string()};
  const auto build = [&](const std::filesystem::path& folder) {
    const support::Outcome outcome = toolchain::run_compiler(toolchain::tool(argv, folder));
    if (outcome.ok()) return true;
    throw std::runtime_error("the timer does not compile:\n" + support::first_lines(outcome.out));
  };
  const auto timer = answer_cache().entry({argv, {{"timer.cpp", source}}}, build) / "timer.so";
  return {{"CUDA_INJECTION64_PATH", timer}, {"COURSE_KERNEL_TIMES", log}};
}

void add_measured_times(std::vector<estimate::KernelProfile>& kernels, std::string_view log,
                        const std::string& gpu) {
  const auto timed = launches_by_name(log);
  for (estimate::KernelProfile& kernel : kernels) {
    const auto launches = timed.find(kernel.full_name);
    if (launches == timed.end()) continue;
    double total = 0;
    std::vector<double> like_estimate;
    for (const auto& [seconds, grid, block] : launches->second) {
      total += seconds;
      if (grid == kernel.estimate.grid && block == kernel.estimate.block) {
        like_estimate.push_back(seconds);
      }
    }
    // A program may fit its grid to the GPU, and the simulated one is not quite the same.
    if (like_estimate.empty()) {
      like_estimate = {std::ranges::max(launches->second, {}, &TimedLaunch::seconds).seconds};
    }
    std::ranges::sort(like_estimate);
    kernel.measured = {gpu, like_estimate[(like_estimate.size() - 1) / 2], total};
  }
}

}  // namespace course::cli
