#include "debugger/agent/agent.hpp"

#include <unistd.h>

#include "model/exit_code.hpp"

namespace course::debugger {

std::optional<Request> Agent::receive(bool wait) {
  while (const auto message = channel.receive(wait)) {
    Request request = decode_request(*message);
    if (const auto* interrupt = std::get_if<Interrupt>(&request)) {
      interrupt_wanted = interrupt->wanted;
    } else if (auto* traps = std::get_if<Traps>(&request)) {
      breakpoints = std::move(traps->breakpoints);
      ++breakpoints_version;
      watchpoints.enable_only(traps->watchpoints);
    } else {
      return request;
    }
  }
  if (channel.is_closed()) _exit(static_cast<int>(model::ExitCode::usage));
  return std::nullopt;
}

}  // namespace course::debugger
