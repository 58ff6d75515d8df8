#include "cublas/calls/context.hpp"

#include "cublas/calls/call.hpp"
#include "device/calls/synchronization.hpp"

namespace course::cublas {
namespace {

device::Handles<void*, Context>& contexts() {
  static device::Handles<void*, Context> table("cuBLAS handle", not_initialized);
  return table;
}

}  // namespace

void* create_context(const void* variable, const char* destroyer) {
  device::ApiCall& call = *device::ApiCall::active();
  if (variable == nullptr) device::fail_for_null_argument();
  call.device.streams.forbid_unsafe_call();  // NVIDIA's library allocates memory
  void* const handle = contexts().add(std::make_shared<Context>());
  call.device.leaks.handle_created(handle, {"handle", variable, call.site, destroyer});
  return handle;
}

void destroy_context(void* handle) {
  device::ApiCall& call = *device::ApiCall::active();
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
  return contexts()[handle];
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
