/// \file
/// A tool is a shared library, such as the debugger, that the device loads into a program so that
/// it can add observers to each launch. Build one with tool_library(), and name it in
/// COURSE_SIM_TOOL.
#pragma once

#include "sim/launch.hpp"

#include <string>

namespace course::device {

struct Operation;

/// It lasts as long as the process, which may end without running exit handlers, as a check does.
class Tool {
 public:
  using Simulate = sim::LaunchResult (*)(const sim::Launch&, sim::Memory&);

  virtual ~Tool() = default;

  /// Whether kernels are to be decoded with a sim::DebugMap, which makes them slower.
  [[nodiscard]] virtual bool needs_debug_map() const { return false; }

  /// Takes the place of sim::run. It passes `simulate` a copy of the launch with its own observers
  /// added. A kernel that waits for the host can still be under way when the next one comes here.
  virtual sim::LaunchResult run(const sim::Launch& launch, sim::Memory& memory,
                                Simulate simulate) = 0;

  /// Queued work of any kind is about to run, and has run. None starts after a kernel has failed.
  virtual void on_operation_start(const Operation& /*operation*/) {}
  virtual void on_operation_end(const Operation& /*operation*/) {}
};

/// Throws std::runtime_error if the library cannot be loaded.
Tool& load_tool(const std::string& library);

}  // namespace course::device

/// The one function that a tool's library exports. It is called once, as the device starts.
extern "C" course::device::Tool* course_make_tool();
