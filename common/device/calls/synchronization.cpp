#include "device/calls/synchronization.hpp"

namespace course::device {

StreamHandle create_stream(ApiCall& call, StreamKind kind, int priority, const void* variable) {
  StreamHandle handle = call.device.streams.create(kind, priority);
  call.entry().stream = handle;
  call.device.leaks.handle_created(handle, {"Stream", variable, call.site});
  return handle;
}

void destroy_stream(ApiCall& call, StreamHandle handle) {
  call.entry().stream = handle;
  call.device.streams.destroy(handle);
  call.device.leaks.handle_destroyed(handle);
}

std::vector<OperationId> work_in_stream(ApiCall& call, StreamHandle handle) {
  Streams& streams = call.device.streams;
  Stream& stream = call.stream(handle);
  streams.forbid_waiting_for(stream);
  return stream.kind == StreamKind::legacy ? streams.tail_of(stream) : std::vector{stream.tail()};
}

void synchronize_device(ApiCall& call) {
  call.device.streams.forbid_unsafe_call(true);
  call.block_on(call.device.queue.unwaited());
}

void reset_device(ApiCall& call) {
  Device& device = call.device;
  device.queue.wait_for(device.queue.unwaited());
  const bool has_failed = device.kernels.fault.has_value();
  device.reset(call.site);
  // Once a kernel has failed, only a new process gets the GPU back.
  if (has_failed) device.kernels.fault = {{Error::devices_unavailable}, true, true};
}

}  // namespace course::device
