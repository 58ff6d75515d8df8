#include "cli/run/missing_flags.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "cli/fetched.hpp"
#include "cli/run/closed_libraries.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {
namespace {

struct OptionalPart {
  std::string_view header;    // How the names of its headers start
  std::string_view function;  // The same for its functions, which go on in upper case
  std::string_view package;
  std::string_view library;
};

constexpr auto optional_parts = std::to_array<OptionalPart>({
    {"cublasLt", "cublasLt", "headers", "-lcublasLt"},
    {"cublas", "cublas", "headers", "-lcublas"},
    {"curand", "", "headers"},
    {"nvrtc", "nvrtc", "nvrtc", "-lnvrtc"},
    {"nvtx3/", "", "headers"},
    {"nvToolsExt", "", "headers"},
    {"cuda_profiler_api.h", "", "headers"},
    {"", "cu", "", "-lcuda"},
});

bool starts_a_word(std::string_view name, std::string_view prefix) {
  return !prefix.empty() && name.size() > prefix.size() && name.starts_with(prefix) &&
         std::isupper(static_cast<unsigned char>(name[prefix.size()])) != 0;
}

// A kernel launches another, or calls the runtime in some other way.
bool needs_device_runtime(std::string_view line) {
  const std::string_view function = support::after(line, "Unresolved extern function '");
  return support::contains(line, "requires separate compilation mode") ||
         function.starts_with("__cudaCDP") || starts_a_word(function, "cuda");
}

std::optional<Lack> lack_in_line(std::string_view line) {
  if (needs_device_runtime(line)) return Lack{"", {"-rdc=true", "-lcudadevrt"}};
  const Missed missed = missed_by_build(line);
  for (const OptionalPart& part : optional_parts) {
    const std::vector<std::string> library = support::fields_of(part.library);
    if (!part.header.empty() && missed.header.starts_with(part.header)) {
      return Lack{std::string(part.package), library};
    }
    if (starts_a_word(missed.function, part.function)) return Lack{"", library};
  }
  if (missed.function.starts_with("omp_")) return Lack{"", {"-Xcompiler=-fopenmp"}};
  if (missed.library == "nvrtc") return Lack{"nvrtc"};
  // Only a GPU can run cuRAND's host API, so its library is never fetched.
  if (starts_a_word(missed.function, "curand") &&
      std::filesystem::exists(toolchain::toolkit_library_folder() / "libcurand.so")) {
    return Lack{"", {"-lcurand"}};
  }
  return std::nullopt;
}

std::vector<std::string> flags_to_use(const std::string& package) {
  const std::string folder = fetch(package);
  // -isystem keeps them behind the toolkit's own. Older programs name NVTX's without their folder.
  if (package == "headers") {
    return {"-isystem=" + folder + "/include", "-isystem=" + folder + "/include/nvtx3"};
  }
  return {"-isystem=" + folder + "/include", "-L" + folder + "/lib",
          "-Xlinker=-rpath," + folder + "/lib"};
}

// False if there is nothing new to try.
bool add_missing_flags(std::vector<std::string>& flags, std::string_view nvcc_output) {
  const std::size_t before = flags.size();
  const auto add = [&](const std::vector<std::string>& more) {
    for (const std::string& flag : more) {
      if (std::ranges::count(flags, flag) == 0) flags.push_back(flag);
    }
  };
  for (const Lack& lack : lacks_of_build(nvcc_output)) {
    if (!lack.package.empty()) add(flags_to_use(lack.package));
    add(lack.flags);
  }
  return flags.size() > before;
}

}  // namespace

std::vector<Lack> lacks_of_build(std::string_view nvcc_output) {
  std::vector<Lack> lacks;
  for (const std::string_view line : support::split_views(nvcc_output, '\n')) {
    const auto lack = lack_in_line(line);
    if (lack && std::ranges::count(lacks, *lack) == 0) lacks.push_back(*lack);
  }
  return lacks;
}

support::Outcome run_with_missing_flags(support::Process& nvcc) {
  support::Outcome outcome = support::run(nvcc);
  while (!outcome.ok() && add_missing_flags(nvcc.argv, outcome.out)) outcome = support::run(nvcc);
  return outcome;
}

}  // namespace course::cli
