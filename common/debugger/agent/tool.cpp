// The entry point of the library that the simulator loads.
#include "device/base/tool.hpp"

#include <fcntl.h>

#include "debugger/agent/director.hpp"
#include "support/process.hpp"

namespace course::debugger {
namespace {

class DebuggerTool : public device::Tool {
 public:
  explicit DebuggerTool(int socket) : agent_(socket) { fcntl(socket, F_SETFD, FD_CLOEXEC); }

  [[nodiscard]] bool needs_debug_map() const override { return true; }

  sim::LaunchResult run(const sim::Launch& launch, sim::Memory& memory,
                        Simulate simulate) override {
    Timeline timeline(launch, static_cast<int>(agent_.launches.size()), memory, agent_.journal);
    agent_.launches.push_back({launch.kernel->name, launch.grid, launch.block, &timeline.code});
    Director director(agent_, timeline);
    sim::LaunchResult result = timeline.run(simulate, [&] { director.run(); });
    agent_.watchpoints.end_launch(timeline.number);
    return result;
  }

 private:
  Agent agent_;
};

}  // namespace
}  // namespace course::debugger

course::device::Tool* course_make_tool() {
  using namespace course;
  const auto socket = support::environment_variable(debugger::socket_variable);
  return new debugger::DebuggerTool(std::stoi(socket.value_or("-1")));
}
