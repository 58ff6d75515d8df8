/// @file
/// A built program, and the libraries that it must be given.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/run/runner.hpp"

namespace course::cli {

enum class Origin { given, built_here };

class Executable : public Runnable {
 public:
  /// Throws if this machine cannot start the file.
  explicit Executable(const std::filesystem::path& file, Origin origin = Origin::given);

  [[nodiscard]] std::optional<Unsimulated> unsimulated() const override;
  /// Throws if a library is nowhere to be found.
  [[nodiscard]] support::Process process_on(const binary::Gpu* simulated) const override;
  [[nodiscard]] RunVerdict review(RunVerdict verdict, bool used_cuda) const override;

 private:
  struct Library {
    std::string name;  ///< "libcudart.so.13"
    bool is_found = false;
  };

  /// All that the loader would load in this environment, directly or not.
  [[nodiscard]] std::vector<Library> libraries(support::Environment environment) const;
  [[nodiscard]] std::filesystem::path folder_with(const std::string& library) const;

  std::filesystem::path file_;
  Origin origin_;
  bool is_dynamic_ = false;
  bool has_kernels_ = false;
  bool has_ptx_ = false;
};

}  // namespace course::cli
