#include "toolchain/tools.hpp"

#include <sys/mman.h>

#include <system_error>
#include <utility>

#include "support/cache.hpp"
#include "support/descriptor.hpp"
#include "support/machine.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/locate.hpp"

namespace course::toolchain {
namespace fs = std::filesystem;
namespace {

support::Environment tool_environment() {
  return {{"LC_ALL", "C"},               // We read the messages, so they must not be translated.
          {"LD_PRELOAD", std::nullopt},  // It may name the simulator.
          // Compilers grow their heaps page by page, which takes a fifth of their time.
          {"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"},
          {"NVCC_APPEND_FLAGS", std::nullopt},
          {"NVCC_PREPEND_FLAGS", std::nullopt},
          {"MAKEFLAGS", std::nullopt},
          {"MAKELEVEL", std::nullopt},
          {"MFLAGS", std::nullopt}};
}

support::Outcome run_afresh(const std::string& name, std::vector<std::string> options,
                            std::string_view bytes) {
  // The file has no name, so nothing is left behind however we end.
  const support::Descriptor file(memfd_create("course", MFD_CLOEXEC));
  if (file.get() < 0 || !support::write_all(file.get(), bytes)) {
    throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
  }
  options.insert(options.begin(), toolkit_program(name));
  options.emplace_back("/proc/self/fd/0");
  return support::run({.argv = std::move(options),
                       .environment = tool_environment(),
                       .input = "/proc/self/fd/" + std::to_string(file.get())});
}

}  // namespace

support::Process tool(std::vector<std::string> argv, const fs::path& folder) {
  support::Process process{.argv = std::move(argv),
                           .folder = folder,
                           .environment = tool_environment(),
                           .streams = support::Streams::merge};
  process.environment["NVCC_CCBIN"] = host_compiler();
  process.environment["TMPDIR"] = ".";  // nvcc cannot use one with a space in its path.
  return process;
}

support::Process nvcc(std::vector<std::string> arguments, const fs::path& folder) {
  arguments.insert(arguments.begin(), toolkit_program("nvcc"));
  return tool(std::move(arguments), folder);
}

support::Process nvcc_in_working_directory(std::vector<std::string> arguments,
                                           const fs::path& scratch) {
  support::Process process = nvcc(std::move(arguments), {});
  process.environment["TMPDIR"] = scratch;
  return process;
}

support::Outcome run_compiler(const support::Process& compiler) {
  support::Outcome outcome;
  support::rule_out_machine_fault("the compiler", {compiler.folder}, [&] {
    outcome = support::run(compiler);
    if (outcome.ok()) return support::Trial{};
    // The code that is compiled does not run, so it cannot have asked the compiler to stop.
    const bool stopped = support::suspicion_from_signal(outcome) != support::Suspicion::none;
    return support::Trial{
        true, stopped ? support::Suspicion::killed : support::suspicion_from_tool(outcome)};
  });
  return outcome;
}

support::Outcome run_on_bytes(const std::string& name, const std::vector<std::string>& options,
                              std::string_view bytes) {
  const auto build_folder = support::environment_variable("COURSE_BUILD");
  if (!build_folder) return run_afresh(name, options, bytes);
  // Asking the program for its version would take as long as its work on a small kernel.
  const std::filesystem::path program = toolkit_program(name);
  const Cache cache{std::filesystem::path(*build_folder) / "answers", support::file_stamp(program)};
  std::optional<support::Outcome> fresh;
  const auto fill = [&](const std::filesystem::path& entry) {
    fresh = run_afresh(name, options, bytes);
    support::write_file(entry / "out", fresh->out, false);
    support::write_file(entry / "err", fresh->err, false);
    return fresh->ok();
  };
  try {
    const auto entry = cache.entry({options, {}, name + '\n' + std::string(bytes)}, fill);
    if (fresh) return *fresh;
    return {.out = support::read_file(entry / "out"), .err = support::read_file(entry / "err")};
  } catch (const std::runtime_error&) {
    return fresh ? *fresh : run_afresh(name, options, bytes);  // The folder is read-only or full.
  }
}

}  // namespace course::toolchain
