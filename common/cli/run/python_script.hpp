/// @file
/// A Python script, which runs with NumPy and the packages asked for, as if in `make shell`.
#pragma once

#include <string>
#include <vector>

#include "cli/run/runner.hpp"
#include "support/files.hpp"

namespace course::cli {

class PythonScript : public Runnable {
 public:
  explicit PythonScript(const RunRequest& request);

  [[nodiscard]] std::optional<Unsimulated> unsimulated() const override;
  [[nodiscard]] support::Process process_on(const binary::Gpu* simulated) const override;
  /// Tells a script that lacks a package, or PyTorch's own use of the GPU, from one that is wrong.
  [[nodiscard]] RunVerdict review(RunVerdict verdict, bool used_cuda) const override;

 private:
  /// Where scripts/python/sitecustomize.py notes what the script needs.
  [[nodiscard]] std::filesystem::path needs_file() const { return scratch_.path() / "needs"; }

  std::string script_;
  std::string nvcc_flags_;
  std::vector<std::string> packages_;
  support::ScratchFolder scratch_;
};

}  // namespace course::cli
