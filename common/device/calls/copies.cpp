#include "device/calls/copies.hpp"

#include "device/execution/transfer.hpp"

namespace course::device {
namespace {

void queue_and_wait(ApiCall& call, Task task, Stream& stream, bool waits) {
  const Queue::Pointer operation = call.submit(stream, std::move(task));
  if (operation && waits) call.block_on({operation->id});
}

}  // namespace

void copy_now(ApiCall& call, const CopyTask& copy) {
  if (copy.extent.bytes() == 0) return;
  const bool stays_on_device = copy.direction() == Direction::device_to_device &&
                               !is_host_visible(*copy.to.allocation) &&
                               !is_host_visible(*copy.from.allocation);
  queue_and_wait(call, copy, call.stream(nullptr), !stays_on_device);
}

// The driver cannot use pageable memory once the call has returned. So it copies a pageable source
// at once, and makes the host wait for a copy to a pageable destination.
void copy_async(ApiCall& call, CopyTask copy, StreamHandle handle) {
  Stream& stream = call.stream(handle);
  if (copy.extent.bytes() == 0) return;
  const bool waits = copy.to.allocation == nullptr || copy.direction() == Direction::host_to_host;
  if (!waits && copy.from.allocation == nullptr && !stream.capture) stage_source(copy, call.site);
  queue_and_wait(call, std::move(copy), stream, waits);
}

void fill_now(ApiCall& call, const FillTask& fill) {
  if (fill.extent.bytes() == 0) return;
  queue_and_wait(call, fill, call.stream(nullptr), is_host_visible(*fill.to.allocation));
}

void fill_async(ApiCall& call, const FillTask& fill, StreamHandle handle) {
  Stream& stream = call.stream(handle);
  if (fill.extent.bytes() != 0) queue_and_wait(call, fill, stream, false);
}

}  // namespace course::device
