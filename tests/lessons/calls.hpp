/// @file
/// What several lessons ask of a call in the simulator's trace.
#pragma once

#include "grading/check.hpp"
#include "grading/sampled.hpp"
#include "grading/simulator.hpp"

namespace course::grading {

/// "file:line: message" for the line that made the call, and below it that line.
inline std::string at_call(const Call& call, std::string_view message) {
  return at_line(call.file, call.line, message);
}

inline std::uint64_t threads_of(const Launch& launch) {
  return blocks_in(launch) * threads_in_block(launch);
}

}  // namespace course::grading
