/// @file
/// The debugger for an editor: the Debug Adapter Protocol on stdin and stdout.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "debugger/session/target.hpp"

namespace course::debugger {

/// What the editor's `launch` request says. What is empty comes from the command line.
struct LaunchRequest {
  std::vector<std::string> files;  ///< Or the number of a lesson
  std::vector<std::string> arguments;
  std::string nvcc_flags, device;
};

/// Builds the program, and throws if it cannot. What it prints on stderr goes to the editor.
using TargetBuilder = std::function<Target(const LaunchRequest&)>;

/// Returns when the editor disconnects.
void serve_editor(const TargetBuilder& build);

}  // namespace course::debugger
