/// @file
/// The debugger in a terminal.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "debugger/session/target.hpp"
#include "model/exit_code.hpp"

namespace course::debugger {

struct PromptOptions {
  std::vector<std::string> commands;  ///< To run first
  bool batch = false;                 ///< Leave after those, with the verdict on what was seen
  bool strict = false;
  std::filesystem::path history_file;
};

model::ExitCode run_prompt(Target target, const PromptOptions& options);

}  // namespace course::debugger
