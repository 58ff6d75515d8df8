#include "cublas/calls/context.hpp"

#include "cublas/calls/call.hpp"
#include "device/calls/synchronization.hpp"

namespace course::cublas {
namespace {

/// NVIDIA's handles own events. Each of these has one too, which goes when the device is reset.
struct OwningContext : Context {
  device::EventHandle event_handle = nullptr;
  std::weak_ptr<device::Event> event;
};

device::Handles<void*, OwningContext>& contexts() {
  static device::Handles<void*, OwningContext> table("cuBLAS handle", not_initialized);
  return table;
}

}  // namespace

void* create_context(const void* variable, const char* destroyer) {
  device::ApiCall& call = *device::ApiCall::active();
  if (variable == nullptr) device::fail_for_null_argument();
  call.device.streams.forbid_unsafe_call();  // NVIDIA's library allocates memory
  const auto context = std::make_shared<OwningContext>();
  const auto event = std::make_shared<device::Event>();
  context->event_handle = call.device.streams.events.add(event);
  context->event = event;
  void* const handle = contexts().add(context);
  call.device.leaks.handle_created(handle, {"handle", variable, call.site, destroyer});
  return handle;
}

void destroy_context(void* handle) {
  device::ApiCall& call = *device::ApiCall::active();
  const auto& context = static_cast<OwningContext&>(context_of(handle));
  if (!context.event.expired()) call.device.streams.events.remove(context.event_handle);
  contexts().remove(handle);
  call.device.leaks.handle_destroyed(handle);
  // NVIDIA's library frees memory, which waits for everything. It keeps a failed kernel to itself.
  try {
    device::synchronize_device(call);
  } catch (const device::Failure&) {
    if (!call.device.kernels.fault) throw;
  }
}

Context& context_of(void* handle) {
  device::ApiCall::active()->device.leaks.used(handle);
  OwningContext& context = contexts()[handle];
  if (context.event.expired()) {
    report_mistake({sim::FindingKind::use_after_free,
                    std::string(call_name()) + " uses a handle from before the device was reset",
                    {},
                    "The reset has freed all that the handle owned, so NVIDIA's library may crash.",
                    "Destroy the handle before cudaDeviceReset, and make a new one after it."},
                   false);
  }
  return context;
}

Context& context_for_work(void* handle) {
  device::ApiCall& call = *device::ApiCall::active();
  call.writes_data = true;
  Context& context = context_of(handle);
  const auto& fault = call.device.kernels.fault;
  if (fault && fault->visible) throw device::Failure(fault->failure);
  return context;
}

}  // namespace course::cublas
