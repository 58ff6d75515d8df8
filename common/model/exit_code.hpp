/// @file
/// The exit codes of every command, and of a program that the simulator ends.
#pragma once

namespace course::model {

enum class ExitCode {
  pass = 0,
  wrong = 1,          ///< The answer or program is wrong.
  usage = 2,          ///< The command line or the set-up is wrong, or the machine is at fault.
  not_simulated = 3,  ///< The program uses something that the simulator lacks.
};

/// The number that a process exits with.
constexpr int status_of(ExitCode code) { return static_cast<int>(code); }

}  // namespace course::model
