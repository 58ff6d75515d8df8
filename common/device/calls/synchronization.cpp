#include "device/calls/synchronization.hpp"

namespace course::device {

StreamHandle create_stream(ApiCall& call, StreamKind kind, int priority, const void* variable) {
  StreamHandle handle = call.device.streams.create(kind, priority);
  call.entry().stream = handle;
  call.created(handle, {"Stream", variable, call.site});
  return handle;
}

void destroy_stream(ApiCall& call, StreamHandle handle) {
  call.entry().stream = handle;
  call.device.streams.destroy(handle);
  call.destroyed(handle);
}

std::vector<OperationId> work_in_stream(ApiCall& call, StreamHandle handle) {
  Streams& streams = call.device.streams;
  Stream& stream = call.stream(handle);
  streams.forbid_waiting_for(stream);
  return stream.kind == StreamKind::legacy ? streams.tail_of(stream) : std::vector{stream.tail()};
}

void synchronize_device(ApiCall& call) {
  call.device.streams.forbid_unsafe_call(true);
  call.block_on(call.device.contexts.unwaited());
}

}  // namespace course::device
