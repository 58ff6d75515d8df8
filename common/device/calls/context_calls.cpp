#include "device/calls/context_calls.hpp"

#include "device/calls/events.hpp"
#include "device/calls/synchronization.hpp"
#include "device/calls/textures.hpp"

namespace course::device {
namespace {

void release_array(ApiCall& call, auto handle) {
  call.device.arrays.release(handle, call.site);
  call.destroyed(handle);
}

/// For a context that has others beside it, whose things must stay.
void destroy_contents(ApiCall& call, ContextHandle context) {
  Device& device = call.device;
  // Work of another context may still use this one's memory.
  device.queue.run_ahead(false);
  device.watch.lift();
  for (void* const handle : device.contexts.owned_by(context)) {
    if (device.streams.events.contains(handle)) {
      destroy_event(call, static_cast<EventHandle>(handle));
    } else if (device.arrays.is_array(handle)) {
      release_array(call, static_cast<ArrayHandle>(handle));
    } else if (device.arrays.is_mipmap(handle)) {
      release_array(call, static_cast<MipmapHandle>(handle));
    } else if (device.texture_objects.live().contains(address_of(handle))) {
      destroy_object(call, address_of(handle));
    } else {
      destroy_stream(call, static_cast<StreamHandle>(handle));
    }
  }
  device.buffers.release_if([&](const Buffer& buffer) { return buffer.context == context; },
                            call.site);
}

}  // namespace

void destroy_context(ApiCall& call, ContextHandle context) {
  Device& device = call.device;
  if (!device.contexts.is_active(context)) return device.contexts.deactivate(context);
  device.contexts.enter(context);
  device.queue.wait_for(device.contexts.unwaited());
  device.kernels.report_unseen_fault();
  // Once a kernel has failed, only a new process gets the GPU back.
  auto fault = std::exchange(device.kernels.fault, std::nullopt);
  if (fault) fault->visible = true;

  if (device.contexts.is_alone(context)) {
    // Nearly every program of the driver API ends so, which must not hide what it has lost.
    if (!fault) device.report_leaks(LeakCheck::Held::is_no_matter);
    device.reset(call.site, Device::PoolMemory::stays);
  } else {
    destroy_contents(call, context);
    device.modules.unload_all_of(context, call.site);
  }
  device.kernels.fault = std::move(fault);
  device.contexts.deactivate(context);
}

void reset_device(ApiCall& call) {
  Device& device = call.device;
  ContextHandle primary = device.contexts.primary();
  if (!device.contexts.is_alone(primary)) return destroy_context(call, primary);
  device.queue.wait_for(device.queue.unwaited());
  const bool has_failed = device.kernels.fault.has_value();
  device.reset(call.site);
  device.contexts.deactivate(primary);
  if (has_failed) device.kernels.fault = {{Error::devices_unavailable}, true, true};
}

}  // namespace course::device
