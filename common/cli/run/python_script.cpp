#include "cli/run/python_script.hpp"

#include <fmt/format.h>

#include "cli/fetched.hpp"
#include "cli/places.hpp"
#include "cli/run/python_packages.hpp"
#include "cli/study/shell.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;

PythonScript::PythonScript(const RunRequest& request)
    : script_(request.files.front()), nvcc_flags_(request.nvcc_flags) {
  for (const std::string& package : request.packages) {
    // NumPy is always there, and naming it must not make a second environment.
    if (package != "numpy") packages_.push_back(conda_package(package));
  }
}

std::optional<Unsimulated> PythonScript::unsimulated() const {
  for (const std::string& package : packages_) {
    if (auto missing = unsimulated_package(package)) return missing;
  }
  return std::nullopt;
}

support::Process PythonScript::process_on(const binary::Gpu* simulated) const {
  const fs::path python = fetch("python", packages_);
  fetch("headers");  // The script may start nvcc, and we would not see it miss one.
  support::write_file(needs_file(), "", false);

  support::Environment environment = shell_environment(simulated);
  // A library that the script builds on the GPU must serve on the simulator too.
  environment["NVCC_APPEND_FLAGS"] = fmt::format("{} {}", flags_for_simulator, nvcc_flags_);
  environment["PATH"] = (python / "bin").string() + ':' + environment["PATH"].value_or("");
  environment["CONDA_PREFIX"] = python;  // where cuda.bindings looks for NVRTC
  environment["COURSE_PYTHON_NEEDS"] = needs_file();
  environment["PYTHONPATH"] = put_first(course_root() / "scripts" / "python", "PYTHONPATH");
  // Packages that were installed for another Python must not take the place of these.
  environment["PYTHONHOME"] = std::nullopt;
  environment["PYTHONNOUSERSITE"] = "1";
  // The simulator may end the process at once, and its words belong between the script's lines.
  environment["PYTHONUNBUFFERED"] = "1";
  // The simulator knows the sizes of malloc's blocks, and so sees a copy overrun a small object.
  if (simulated != nullptr) environment["PYTHONMALLOC"] = "malloc";
  return {.argv = {python / "bin" / "python", "--", script_},
          .environment = std::move(environment)};
}

RunVerdict PythonScript::review(RunVerdict verdict, bool used_cuda) const {
  if (!verdict.findings.empty() || verdict.ending != model::Ending::exit) return verdict;
  const bool failed = verdict.code != model::ExitCode::pass;
  for (const std::string& line : support::lines_of(support::read_file(needs_file()))) {
    const std::string module(support::after(line, " "));
    const bool is_cause_of_failure = failed && !line.starts_with("asked ");
    // A script that asks for a GPU and then does without one has not run what it is about.
    if (const auto missing = unsimulated_package(module);
        missing && (is_cause_of_failure || !used_cuda)) {
      return refuse_to_simulate(*missing);
    }
    if (failed && line.starts_with("missed ")) {
      verdict.code = model::ExitCode::usage;
      verdict.message = fmt::format(
          "the script imports {}, which is not installed. If that is a package, add --with {}",
          support::printable(module), support::printable(package_of_module(module)));
    }
  }
  if (!failed && !used_cuda) {
    verdict.message = "the script made no CUDA call, so there was nothing to check.";
  }
  return verdict;
}

}  // namespace course::cli
