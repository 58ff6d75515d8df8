/// @file
/// Compiles an answer and links it with its exercise's checks. Everything is cached by content.
#pragma once

#include <atomic>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/exercise/answer.hpp"
#include "toolchain/cache.hpp"

namespace course::cli {

/// The answer is at fault, and the message is for its author. Any other exception is our trouble.
struct BuildError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct BuildOptions {
  std::vector<std::string> extra_nvcc_flags;
  int jobs = 1;
  const std::atomic<bool>* cancel = nullptr;
  /// An answer that differs from this one only inside functions that run on the GPU alone. Its host
  /// code is then used again, which leaves a third of nvcc's work.
  const Answer* same_host_code = nullptr;
  double time_limit = 180;  ///< Seconds for each run of a compiler
};

/// Where the products are kept: build/answers.
toolchain::Cache answer_cache();

/// One object for each of the exercise's sources, then with `rdc` that of the device link.
std::vector<std::filesystem::path> compile_objects(const Exercise& exercise, const Answer& answer,
                                                   const BuildOptions& options);

/// The program of checks. Its folder also holds the answer's files and objects.
std::filesystem::path build_checks(const Exercise& exercise, const Answer& answer,
                                   const BuildOptions& options);

/// What the compilers printed as they made an object, or the objects of a program of checks.
std::string output_beside(const std::filesystem::path& product);

}  // namespace course::cli
