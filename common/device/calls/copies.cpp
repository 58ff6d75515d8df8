#include "device/calls/copies.hpp"

#include "device/execution/transfer.hpp"

namespace course::device {
namespace {

void queue_and_wait(ApiCall& call, Task task, Stream& stream, bool waits) {
  const Queue::Pointer operation = call.submit(stream, std::move(task));
  if (operation && waits) call.block_on({operation->id});
}

/// The driver sends up to this many adjacent bytes along with its commands, and they arrive before
/// any later work starts. tests/cudart/late_copies has the measurement.
constexpr std::size_t max_bytes_sent_inline = 64 << 10;

// The manual's "API synchronization behavior": the call waits for the work before it, and returns
// once the bytes are staged, "but the DMA to final destination may not have completed". So the host
// has not waited for the copy itself. It still runs at once, which spares a staging buffer.
void upload_pageable(ApiCall& call, CopyTask copy) {
  const bool is_small =
      copy.extent.bytes() == copy.extent.width && copy.extent.width <= max_bytes_sent_inline;
  copy.arrival = is_small ? Arrival::at_once_in_practice : Arrival::after_return;
  Stream& stream = call.stream(nullptr);
  const Queue::Pointer operation = call.submit(stream, std::move(copy));
  if (!operation) return;
  call.device.queue.run_now(operation);
  call.device.clock.wait_until(operation->end_us);
  call.block_on(operation->after);
}

}  // namespace

void copy_now(ApiCall& call, const CopyTask& copy) {
  if (copy.extent.bytes() == 0) return;
  if (copy.from.allocation == nullptr && copy.to.allocation != nullptr &&
      !is_host_visible(*copy.to.allocation)) {
    return upload_pageable(call, copy);
  }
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
