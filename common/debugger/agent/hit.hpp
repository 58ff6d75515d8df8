/// @file
/// A reason to stop, and the thread to show.
#pragma once

#include <string>

#include "debugger/kernel/timeline.hpp"
#include "debugger/protocol/messages.hpp"

namespace course::debugger {

struct Hit {
  Stop::Reason reason = Stop::Reason::step;
  ThreadId thread;
  std::string message;
  int number = 0;  ///< Of the breakpoint or watchpoint
  /// It is a breakpoint without a condition, at which all warps count as arriving together.
  bool is_for_all = false;
};

/// The inverse of Dim3::position.
inline std::uint64_t index_in(const model::Dim3& shape, const model::Dim3& position) {
  return position.x + shape.x * (position.y + std::uint64_t{shape.y} * position.z);
}

/// "(3,0,0)"
inline std::string coordinates(const model::Dim3& position) {
  return "(" + std::to_string(position.x) + "," + std::to_string(position.y) + "," +
         std::to_string(position.z) + ")";
}

/// "block (3,0,0), thread (232,0,0)"
inline std::string name_of(const ThreadId& id, const model::Dim3& grid, const model::Dim3& block) {
  return "block " + coordinates(grid.position(id.block)) + ", thread " +
         coordinates(block.position(id.thread));
}

}  // namespace course::debugger
