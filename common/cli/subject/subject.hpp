/// @file
/// What a tool such as the debugger looks at: any CUDA program, or the first failing case of an
/// exercise.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/exercise/grade.hpp"
#include "support/process.hpp"

namespace course::cli {

/// What the command line says about it.
struct SubjectOptions {
  void declare(Options& options);

  std::vector<std::string> files;  ///< Or a lesson's number, or a drill's name
  std::vector<std::string> arguments;
  std::string device;
  std::string nvcc_flags;

  std::string answer_folder;
  bool solution = false;
  std::string check;
  std::string only_case;
  std::uint64_t seed = default_seed;

  bool device_debug = false;  ///< Compile with nvcc -G
};

struct Subject {
  /// Runs it on the simulator, with no time limit. A check has its output captured.
  support::Process process;
  /// For an exercise: which check and case these are, and how they failed.
  std::string description;
  /// For an exercise: where the answer's files are. nvcc has compiled copies of them, whose paths
  /// support::replace_entry_paths() shortens.
  std::filesystem::path answer_folder;

  /// Has the simulator load a tool_library() target.
  void load_tool(const std::string& target);
};

/// The simulated GPU that --device names, or null. Throws if it asks for a real one.
const binary::Gpu* chosen_gpu(const std::string& device);

/// Builds the subject, and may put files in `scratch`. If no check of an exercise fails, it takes
/// the first. Empty if the subject does not build, which it has then explained on stderr.
std::optional<Subject> build_subject(const SubjectOptions& options,
                                     const std::filesystem::path& scratch);

}  // namespace course::cli
