/// @file
/// What several lessons ask of a call in the simulator's trace.
#pragma once

#include "grading/check.hpp"
#include "grading/simulator.hpp"

namespace course::grading {

/// "file:line: message" for the line that made the call, and below it that line.
inline std::string at_call(const Call& call, std::string_view message) {
  return at_line(call.file, call.line, message);
}

/// The blocks in a grid, or the threads in a block.
inline std::uint64_t volume(const std::array<unsigned, 3>& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

inline std::uint64_t threads_of(const Launch& launch) {
  return volume(launch.grid) * volume(launch.block);
}

}  // namespace course::grading
