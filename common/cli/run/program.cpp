#include "cli/run/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "cli/device.hpp"
#include "cli/places.hpp"
#include "cli/run/closed_libraries.hpp"
#include "cli/run/missing_flags.hpp"
#include "cli/source/build_advice.hpp"
#include "cli/source/user_sources.hpp"
#include "grading/machine.hpp"
#include "support/process.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"
#include "toolchain/tools.hpp"

namespace course::cli {
namespace {

bool is_option(const std::string& word, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, word.substr(0, word.find('='))) > 0;
}

// Removes `-name value` and `-name=value`.
void drop_option(std::vector<std::string>& flags, std::initializer_list<std::string_view> names) {
  for (auto word = flags.begin(); word != flags.end();) {
    if (!is_option(*word, names)) {
      ++word;
      continue;
    }
    const bool value_follows = !support::contains(*word, "=") && word + 1 != flags.end();
    word = flags.erase(word, word + (value_follows ? 2 : 1));
  }
}

// Hopper's wgmma and setmaxnreg exist only in sm_90a, and CUTLASS leaves them out of any other
// code. -arch=sm_90a would not do: it also makes compute_90 PTX, in which ptxas refuses them.
constexpr int hopper = 90;
constexpr std::string_view all_of_hopper = "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]";

/// Whether the user's -arch asks for all that Hopper has.
bool asks_for_all_of_hopper(const std::vector<std::string>& flags) {
  for (auto word = flags.begin(); word != flags.end(); ++word) {
    if (!is_option(*word, {"-arch", "--gpu-architecture"})) continue;
    const bool value_follows = !support::contains(*word, "=") && word + 1 != flags.end();
    const std::string_view value =
        value_follows ? std::string_view(word[1]) : support::after(*word, "=");
    return value == "sm_90a" || value == "compute_90a" || value == "native";
  }
  return false;
}

// nvcc pastes paths into shell commands, and file names into lists with commas.
void require_plain_path(const std::filesystem::path& source) {
  const std::string path = std::filesystem::absolute(source);
  const auto at = std::min(path.find_first_of("$`\"\\"), path.find(',', path.rfind('/')));
  if (at == std::string::npos) return;
  throw std::runtime_error(fmt::format("nvcc cannot take the {} in {}. Rename or move the file",
                                       path[at], support::printable(path)));
}

bool has_error_in_code(const support::Outcome& nvcc) {
  return !nvcc.ok() && support::contains(nvcc.out, ": error") &&
         !support::contains(nvcc.out, "ld returned");
}

// The lessons are C++20. nvcc's own default is C++17, and a program that was written for that may
// define a name that C++20 has taken, such as `lerp`.
support::Outcome build_in_fitting_standard(support::Process nvcc) {
  const auto names_standard = [](const auto& word) { return is_option(word, {"-std", "--std"}); };
  if (std::ranges::any_of(nvcc.argv, names_standard)) return run_with_missing_flags(nvcc);
  nvcc.argv.emplace_back("-std=c++20");
  const support::Outcome as_cpp20 = run_with_missing_flags(nvcc);
  if (!has_error_in_code(as_cpp20)) return as_cpp20;
  *std::ranges::find_if(nvcc.argv, names_standard) = "-std=c++17";
  const support::Outcome as_cpp17 = run_with_missing_flags(nvcc);
  return has_error_in_code(as_cpp17) ? as_cpp20 : as_cpp17;
}

}  // namespace

std::vector<std::string> program_flags(std::vector<std::string> user_flags,
                                       const binary::Gpu& gpu) {
  std::vector<std::string> flags = std::move(user_flags);
  const auto has = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(flags, [&](const auto& word) { return is_option(word, names); });
  };
  if (has({"-c", "-dc", "-E", "-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin", "-lib",
           "-shared", "--shared", "--compile", "--dryrun", "-dryrun"})) {
    throw std::runtime_error(
        "with these flags nvcc makes no program to run. Use `scripts/course exec nvcc ...`");
  }
  drop_option(flags, {"-o", "--output-file", "-cudart", "--cudart"});
  // NVTX is only headers now, as cuRAND's device API always was. A build that does need cuRAND's
  // library shows it, and then gets the flag back.
  std::erase(flags, "-lnvToolsExt");
  std::erase(flags, "-lcurand");
  const bool is_hopper = gpu.architecture.number == hopper;
  if (is_hopper && asks_for_all_of_hopper(flags) && !has({"-code", "--gpu-code"})) {
    drop_option(flags, {"-arch", "--gpu-architecture"});
    flags.emplace_back(all_of_hopper);
  }
  for (auto& word : flags) {  // nvcc would ask a GPU that may not be there.
    if (word == "native") word = target_for(gpu);
    if (word.ends_with("=native") && is_option(word, {"-arch", "--gpu-architecture"})) {
      word = "-arch=" + target_for(gpu);
    }
  }
  if (!has({"-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"})) {
    flags.push_back(is_hopper ? std::string(all_of_hopper) : "-arch=" + target_for(gpu));
  }
  if (!has({"-G", "--device-debug", "-lineinfo", "--generate-line-info"})) {
    flags.emplace_back("-lineinfo");
  }
  // Only full debug information tells the sizes and types of the host's local variables.
  if (!has({"-g", "--debug"})) flags.emplace_back("-g");
#if __GNUC__ >= 12
  // This shows the simulator which members of a kernel's argument were never set. nvcc uses the
  // compiler that built this program, unless it is given another.
  if (!has({"-ccbin", "--compiler-bindir"}))
    flags.emplace_back("-Xcompiler=-ftrivial-auto-var-init=pattern");
#endif
  flags.insert(flags.end(),
               {"-cudart=shared", "-Wno-deprecated-gpu-targets", "-I", course_include_folder()});
  return flags;
}

support::Outcome build_program(const std::vector<std::string>& sources,
                               const std::vector<std::string>& flags,
                               const std::filesystem::path& program) {
  for (const auto& source : sources) require_plain_path(source);
  auto nvcc = toolchain::nvcc_in_working_directory({"-o", program}, program.parent_path());
  const UserSources files(sources, flags, program.parent_path());
  for (const auto& source : sources) nvcc.argv.push_back(files.to_compile(source));
  files.prepare(nvcc);
  nvcc.argv.insert(nvcc.argv.end(), flags.begin(), flags.end());
  // So that a GPU run finds the real runtime, wherever the toolkit lies. The loader reads a RUNPATH
  // after LD_LIBRARY_PATH, where the stand-ins are, but the older RPATH before it.
  nvcc.argv.push_back("-Xlinker=--enable-new-dtags,-rpath," +
                      toolchain::toolkit_library_folder().string());

  // The linker takes a stand-in if the toolkit lacks the library itself.
  nvcc.environment["LIBRARY_PATH"] =
      put_first(grading::stand_in_folder(simulator_library()), "LIBRARY_PATH");

  auto outcome = build_in_fitting_standard(std::move(nvcc));
  fmt::print(stderr, "{}", with_readable_names(outcome.out));
  files.tell_of_strays(outcome);
  if (outcome.ok()) return outcome;
  if (support::contains(outcome.out, "No space left on device")) {
    throw std::runtime_error("the disk is full. Free some space and run the command again");
  }
  if (!closed_library_missed(outcome.out)) fmt::print(stderr, "{}", advice_on_build(outcome.out));
  if (support::contains(outcome.out, "nvcc fatal")) {
    throw std::runtime_error("nvcc does not accept these files or flags");
  }
  return outcome;
}

}  // namespace course::cli
