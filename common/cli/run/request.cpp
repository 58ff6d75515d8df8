#include "cli/run/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "cli/device.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void refuse_file(const std::string& file, std::string_view why) {
  throw std::runtime_error(fmt::format("{} {}", support::printable(file), why));
}

bool is_input_of_nvcc(const fs::path& file) {
  constexpr std::array extensions{".cu", ".cpp", ".cc", ".cxx",   ".c",   ".ii",    ".i",
                                  ".o",  ".a",   ".so", ".cubin", ".ptx", ".fatbin"};
  return std::ranges::count(extensions, file.extension().string()) > 0 ||
         support::contains(file.filename().string(), ".so.");
}

bool names_a_language(const std::string& nvcc_flags) {
  return std::ranges::any_of(support::fields_of(nvcc_flags, " \t\n="),
                             [](const auto& word) { return word == "-x" || word == "--x"; });
}

void refuse_file_without_main(const fs::path& file) {
  const std::string extension = file.extension();
  if (extension == ".so" || support::contains(file.filename().string(), ".so.")) {
    refuse_file(file,
                "is a library, and no program. Give it along with the source that has `main`, or "
                "load it from a Python script");
  }
  if (extension == ".ptx" || extension == ".cubin" || extension == ".fatbin") {
    refuse_file(file, "holds only device code. Run the program that loads it");
  }
}

InputKind kind_of_file(const std::string& file, const RunRequest& request) {
  const binary::SharedBytes bytes =
      fs::is_empty(file) ? binary::SharedBytes{} : binary::map_file(file);
  const std::string_view first_line = support::before_any(bytes.view.substr(0, 256), "\n");
  const std::string extension = fs::path(file).extension();
  if (extension == ".py" ||
      (first_line.starts_with("#!") && support::contains(first_line, "python"))) {
    return InputKind::python_script;
  }
  if (is_input_of_nvcc(file)) return InputKind::sources;
  if (binary::Elf::is_elf(bytes.view)) return InputKind::executable;
  if (names_a_language(request.nvcc_flags)) return InputKind::sources;
  if (first_line.starts_with("#!") || extension == ".sh") {
    refuse_file(file, "is a script, and not a Python one. Start it with `scripts/course shell -c`");
  }
  if (extension == ".cuh" || extension == ".h" || extension == ".hpp") {
    refuse_file(file, "is a header. Give only the files that include it");
  }
  if (bytes.view.starts_with("MZ") && extension == ".exe") {
    refuse_file(file, "is a program for Windows. Give its .cu files instead");
  }
  refuse_file(file,
              "is neither a source file (.cu, .cpp), a program built for Linux, nor a Python "
              "script (.py). Arguments for the program go after `--`");
}

void check_options(const RunRequest& request) {
  if (!(request.time_limit >= 0)) throw std::runtime_error("--timeout must be 0 or more seconds");
  if ((request.profile || request.strict) && gpu_request(request.device) == GpuRequest::gpu) {
    throw std::runtime_error(fmt::format(
        "{} needs the simulator, and the device `gpu` runs without it. Use --device both or sim",
        request.profile ? "--profile" : "--strict"));
  }
}

InputKind kind_of_files(const RunRequest& request) {
  for (const auto& file : request.files) {
    if (fs::is_directory(file)) refuse_file(file, "is a folder. Name the program's files");
    if (!fs::is_regular_file(file)) {
      throw std::runtime_error(
          fmt::format("there is no file {}. Arguments for the program go after `--`", file));
    }
    std::error_code ignored;
    if (fs::equivalent(file, request.report_file, ignored)) {
      throw std::runtime_error("--report would overwrite " + file);
    }
    const InputKind kind = kind_of_file(file, request);
    if (kind == InputKind::sources) continue;
    if (request.files.size() == 1) return kind;
    refuse_file(file, "runs alone, with no other file. Arguments for it go after `--`");
  }
  if (request.files.size() == 1) refuse_file_without_main(request.files.front());
  return InputKind::sources;
}

}  // namespace

void RunRequest::declare_program(Options& options) {
  options.add("--device", device, device_help);
  options.add("--nvcc", nvcc_flags, "More flags for nvcc, in quotes").joins_repeats = true;
  options.after_dashes = &arguments;
}

void RunRequest::declare_run(Options& options) {
  options.add("--with", packages, "A conda-forge package for a Python script, as pytorch")
      .one_value_each = true;
  options.add("--timeout", time_limit, "Seconds for each run: 60, or 0 for no limit");
}

void RunRequest::declare_findings(Options& options) {
  options.add("--report", report_file, "Write the findings to this file as JSON");
  options.add("--profile", profile,
              "Estimate each kernel's time and limiter, and count each line's costs");
  options.add("--strict", strict, "Fail on notes too, such as memory that is never freed");
}

InputKind check_request(const RunRequest& request) {
  check_options(request);
  const InputKind kind = kind_of_files(request);
  if (kind != InputKind::python_script && !request.packages.empty()) {
    throw std::runtime_error(
        "--with adds packages for a Python script. Other programs get what they need without it");
  }
  if (kind == InputKind::executable && !request.nvcc_flags.empty()) {
    refuse_file(request.files.front(), "is built already, so --nvcc can change nothing");
  }
  return kind;
}

}  // namespace course::cli
