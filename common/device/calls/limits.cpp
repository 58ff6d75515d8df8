#include "device/calls/limits.hpp"

#include "device/calls/functions.hpp"
#include "device/calls/properties.hpp"

#include <driver_types.h>

#include <algorithm>
#include <bit>

namespace course::device {
namespace {

std::size_t& limit_numbered(ApiCall& call, int limit) {
  auto& limits = call.device.context.limits;
  require(unsigned(limit) < limits.size(), "There is no such limit.");
  require(
      limit != cudaLimitDevRuntimeSyncDepth || call.device.settings.gpu->architecture.number < 90,
      "This GPU has no such limit.", Error::unsupported_limit);
  return limits[limit];
}

void require_unused(bool is_used, const char* why) {
  if (is_used) fail(Error::invalid_value, why, "Set the limit before the first launch.");
}

/// What the driver sets a limit to, if it is asked for `value`.
std::size_t granted_limit(ApiCall& call, int limit, std::size_t value) {
  const binary::Gpu& gpu = *call.device.settings.gpu;
  const Context& context = call.device.context;
  const auto rounded_up = [&](std::size_t unit) { return value + -value % unit; };
  switch (limit) {
    case cudaLimitStackSize:
      require(value < gpu.max_local_bytes_per_thread,
              "A thread's stack must be smaller than 512 KiB.");
      return rounded_up(16);
    case cudaLimitPrintfFifoSize:
      require_unused(context.has_printf_buffer,
                     "A kernel with printf or assert has been launched.");
      return std::max<std::size_t>(rounded_up(256), 512 << 10);
    case cudaLimitMallocHeapSize:
      require_unused(context.has_heap, "A kernel with malloc or free has been launched.");
      return std::max<std::size_t>(rounded_up(64 << 10), 4 << 20);
    case cudaLimitDevRuntimePendingLaunchCount:
      return std::max<std::size_t>(value, 32);
    case cudaLimitMaxL2FetchGranularity:
      require(value <= 128, "The granularity is at most 128 bytes.");
      return value;
    case cudaLimitPersistingL2CacheSize:
      require(value <= std::size_t(max_persisting_l2_bytes(gpu)),
              "It is more than cudaDevAttrMaxPersistingL2CacheSize.");
      return value;
    default:
      return value;
  }
}

}  // namespace

std::size_t context_limit(ApiCall& call, int limit) { return limit_numbered(call, limit); }

void set_context_limit(ApiCall& call, int limit, std::size_t value) {
  call.device.streams.forbid_unsafe_call();
  const std::size_t granted = granted_limit(call, limit, value);
  call.block_on(call.device.queue.unwaited());
  limit_numbered(call, limit) = granted;
}

void set_cache_preference(ApiCall& call, int preference) {
  require_cache_preference(preference);
  call.device.streams.forbid_unsafe_call();
  call.device.context.cache_config = preference;
}

void require_context_flags(unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0, "The flags are not valid.");
  require(std::popcount(flags & cudaDeviceScheduleMask) <= 1, "Give only one way of scheduling.");
}

}  // namespace course::device
