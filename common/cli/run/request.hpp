/// @file
/// What the user has asked of `course run`.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace course::cli {

struct RunRequest {
  std::vector<std::string> files;
  std::vector<std::string> arguments;  ///< For the program
  std::vector<std::string> packages;   ///< For a Python script
  std::string device;
  std::string nvcc_flags;
  std::string report_file;
  double time_limit = 60;
  bool profile = false;
  bool strict = false;

  /// --device, --nvcc and the program's arguments
  void declare_program(Options& options);
  /// --with and --timeout
  void declare_run(Options& options);
  /// --report, --profile and --strict
  void declare_findings(Options& options);
};

enum class InputKind { sources, executable, python_script };

/// What the request's files are. Throws if they are nothing that can be run, or if the options do
/// not go with them or with each other.
InputKind check_request(const RunRequest& request);

}  // namespace course::cli
