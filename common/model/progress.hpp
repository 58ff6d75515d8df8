/// @file
/// How far a program had come when it was stopped, which tells a slow program from a stuck one.
#pragma once

#include <cstdint>

namespace course::model {

struct Progress {
  std::uint64_t launches = 0;  ///< Those that the program had queued so far
  std::uint64_t finished_launches = 0;
  std::uint64_t blocks = 0;  ///< Of the kernel that was under way, or 0 if none was
  std::uint64_t finished_blocks = 0;
  /// A block, a launch, a copy or a memset finished in the last third of the run.
  bool advancing = false;
  bool waiting_for_host = false;  ///< That kernel was polling memory that host code may write
  /// How long the run would have taken to finish those launches, at its pace. 0 if that is unknown.
  double projected_seconds = 0;
};

}  // namespace course::model
