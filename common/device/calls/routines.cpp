#include "device/calls/routines.hpp"

namespace course::device {

void queue_routine(ApiCall& call, RoutineTask routine, StreamHandle handle, bool waits) {
  Stream& stream = call.stream(handle);
  if (waits) call.device.streams.forbid_waiting_for(stream);
  const Queue::Pointer operation = call.submit(stream, std::move(routine));
  if (operation && (waits || call.device.settings.launch_blocking)) call.block_on({operation->id});
}

sim::Allocation* buffer_near(const Device& device, sim::Address address) {
  return device.memory.nearest(address);
}

std::string describe_buffer(const sim::Allocation& buffer) { return describe(buffer); }

}  // namespace course::device
