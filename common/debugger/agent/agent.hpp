/// @file
/// What the debugger keeps inside the simulated program from one launch to the next.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "debugger/agent/watchpoints.hpp"
#include "debugger/protocol/channel.hpp"
#include "debugger/values/expression.hpp"

namespace course::debugger {

/// The kind of a finding, and the first of its lines.
using FindingKey = std::pair<model::DiagnosticKind, model::Location>;

struct PastLaunch {
  std::string kernel;
  model::Dim3 grid, block;
  const KernelCode* code = nullptr;
};

struct Agent {
  explicit Agent(int socket) : channel(socket, socket) {}

  /// Takes in the requests that need no answer, and gives the first that does. If the session has
  /// gone, the process ends.
  std::optional<Request> receive(bool wait);

  Channel channel;
  std::vector<Trap> breakpoints;
  unsigned breakpoints_version = 0;
  bool interrupt_wanted = false;

  Watchpoints watchpoints;
  History history;
  Journal journal;
  std::vector<PastLaunch> launches;
  /// A mistake stops the program once, however many launches make it.
  std::set<FindingKey> shown_findings;
};

}  // namespace course::debugger
