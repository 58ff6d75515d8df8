// Contexts: making and ending them, each thread's stack, the primary context, and their settings.
#include "device/calls/context_calls.hpp"
#include "device/calls/limits.hpp"
#include "device/calls/stream_calls.hpp"
#include "device/calls/synchronization.hpp"
#include "driver/api/call.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

Contexts& contexts() { return the_device().contexts; }

/// The given context or, for null, the thread's. It may have been destroyed.
CUcontext given_or_current(CUcontext context) {
  if (context == nullptr) context = contexts().current();
  if (context == nullptr) this_call().enter_current_context();  // fails
  static_cast<void>(contexts().id_of(context));                 // throws unless it is a context
  return context;
}

/// A context keeps the flag for mapped memory that it was made with.
void change_flags(CUcontext context, unsigned flags) {
  require_context_flags(flags);
  unsigned& kept = contexts().settings_of(context).flags;
  kept = (kept & CU_CTX_MAP_HOST) | (flags & ~CU_CTX_MAP_HOST);
}

}  // namespace

CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                        CUdevice device) {
  return handle_api(__func__, [&] {
    require_device(device);
    require_context_flags(flags);
    if (parameters != nullptr &&
        (parameters->numExecAffinityParams != 0 || parameters->cigParams != nullptr)) {
      unsupported("contexts that share the GPU with graphics, or have only a part of it");
    }
    CUcontext& result = pointee(context);
    result = contexts().create(flags);
  });
}

extern "C" CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* affinities, int count,
                                   unsigned flags, CUdevice device) {
  CUctxCreateParams parameters{affinities, count};
  return cuCtxCreate_v4(context, &parameters, flags, device);
}

extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate_v4(context, nullptr, flags, device);
}

CUresult cuCtxDestroy(CUcontext context) {
  return device_api(__func__, [&] {
    require(context != nullptr, "The context is null.");
    if (context == contexts().primary()) {
      fail(Error::invalid_context, "It is the primary context.", "Call cuDevicePrimaryCtxRelease.");
    }
    this_call().enter_context(context);
    destroy_context(this_call(), context);
    if (contexts().current() == context) contexts().pop();
  });
}
ALSO_FIRST_FORM(cuCtxDestroy)

// It gives up a reference. cuCtxAttach is not simulated, so that is always the last one.
CUresult cuCtxDetach(CUcontext context) { return cuCtxDestroy(context); }

CUresult cuCtxGetCurrent(CUcontext* context) {
  return device_api(__func__, [&] { pointee(context) = contexts().current(); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return device_api(__func__, [&] {
    if (context != nullptr) given_or_current(context);
    contexts().pop();
    if (context != nullptr) contexts().push(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return device_api(__func__, [&] {
    require(context != nullptr, "The context is null.");
    contexts().push(context);
  });
}
ALSO_FIRST_FORM(cuCtxPushCurrent)

CUresult cuCtxPopCurrent(CUcontext* context) {
  return device_api(__func__, [&] {
    require(contexts().current() != nullptr, "This thread's stack of contexts is empty.",
            Error::invalid_context);
    store_if_wanted(context, contexts().pop());
  });
}
ALSO_FIRST_FORM(cuCtxPopCurrent)

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return handle_api(__func__, [&] {
    require_device(device);
    pointee(context) = contexts().primary();
    contexts().retain_primary();
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    if (contexts().release_primary()) destroy_context(this_call(), contexts().primary());
  });
}
ALSO_FIRST_FORM(cuDevicePrimaryCtxRelease)

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    destroy_context(this_call(), contexts().primary());
  });
}
ALSO_FIRST_FORM(cuDevicePrimaryCtxReset)

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return device_api(__func__, [&] {
    require_device(device);
    require((flags & CU_CTX_MAP_HOST) == 0, "CU_CTX_MAP_HOST is not for the primary context.");
    change_flags(contexts().primary(), flags);
  });
}
ALSO_FIRST_FORM(cuDevicePrimaryCtxSetFlags)

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return device_api(__func__, [&] {
    require_device(device);
    pointee(flags) = contexts().settings_of(contexts().primary()).flags & ~CU_CTX_MAP_HOST;
    pointee(active) = contexts().is_active(contexts().primary()) ? 1 : 0;
  });
}

extern "C" CUresult cuCtxSynchronize_v2(CUcontext context) {
  return handle_api(__func__, [&] {
    this_call().enter_context(given_or_current(context));
    synchronize_device(this_call());
  });
}
CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

extern "C" CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return device_api(__func__, [&] {
    given_or_current(context);
    pointee(device) = 0;
  });
}
CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return device_api(__func__, [&] { pointee(id) = contexts().id_of(given_or_current(context)); });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return handle_api(__func__, [&] {
    this_call().enter_context(given_or_current(context));
    pointee(version) = 3020;  // The version that brought 64-bit sizes
  });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return device_api(
      __func__, [&] { pointee(flags) = contexts().settings_of(given_or_current(nullptr)).flags; });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return api(__func__, [&] { change_flags(contexts().current(), flags); });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return api(__func__, [&] { pointee(value) = context_limit(this_call(), limit); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return api(__func__, [&] { set_context_limit(this_call(), limit, value); });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return api(__func__, [&] {
    store_if_wanted(least, least_priority);
    store_if_wanted(greatest, greatest_priority);
  });
}

// Caches and banks are not simulated, so these settings are only kept.
CUresult cuCtxGetCacheConfig(CUfunc_cache* config) {
  return api(__func__, [&] { pointee(config) = CUfunc_cache(the_device().context.cache_config); });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config) {
  return api(__func__, [&] { set_cache_preference(this_call(), config); });
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* config) {
  return api(__func__, [&] { pointee(config) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE; });
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig) {
  return api(__func__, [] {});
}

CUresult cuCtxResetPersistingL2Cache() {
  return api(__func__, [] {});
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return api(__func__, [&] {
    given_or_current(peer);
    require(flags == 0, "The flags must be 0.");
    fail(Error::peer_access_unsupported, "Both contexts are on the same GPU.",
         "Ask cuDeviceCanAccessPeer first.");
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return api(__func__, [&] {
    given_or_current(peer);
    fail(Error::peer_access_not_enabled, "Access to that context has not been enabled.");
  });
}
