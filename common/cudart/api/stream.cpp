// Streams and host functions.
#include "cudart/api/arguments.hpp"
#include "cudart/api/attributes.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/synchronization.hpp"

#include <algorithm>
#include <bit>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

constexpr int least_priority = 0, greatest_priority = -5;

void create_with_flags(cudaStream_t* stream, unsigned flags, int priority) {
  require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking, "The flags are not valid.");
  require(stream != nullptr, "The place for the new stream is null.");
  const StreamKind kind =
      flags == cudaStreamDefault ? StreamKind::blocking : StreamKind::non_blocking;
  *stream = create_stream(this_call(), kind,
                          std::clamp(priority, greatest_priority, least_priority), stream);
}

/// The error of a kernel that has failed, which a stream's callback is told.
cudaError_t sticky_error() {
  Device& device = the_device();
  Error error = Error::none;
  device.enter([&] {
    if (device.kernels.fault) error = device.kernels.fault->failure.code;
  });
  return static_cast<cudaError_t>(error);
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return api(__func__, [&] { create_with_flags(stream, cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api(__func__, [&] { create_with_flags(stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api(__func__, [&] { create_with_flags(stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api(__func__, [&] { destroy_stream(this_call(), stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api(__func__, [&] { this_call().block_on(work_in_stream(this_call(), stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api(__func__, [&] { this_call().query(work_in_stream(this_call(), stream)); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api(__func__, [&] {
    require(function != nullptr, "The function is null.");
    this_call().submit(this_call().stream(stream), host_task({function, data}));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api(__func__, [&] {
    require(callback != nullptr && flags == 0, "The callback is null, or the flags are not 0.");
    Stream& stream = this_call().stream(handle);
    if (stream.capture) the_device().streams.forbid_waiting_for(stream);
    this_call().submit(stream, host_task([=] { callback(handle, sticky_error(), data); }));
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api(__func__, [&] {
    store_if_wanted(least, least_priority);
    store_if_wanted(greatest, greatest_priority);
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api(__func__, [&] { pointee(priority) = this_call().stream(stream).priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api(__func__, [&] {
    the_device().streams.forbid_implicit_capture(this_call().stream(stream));
    forbid_capture_of(this_call().stream(stream));
    const bool blocks = this_call().stream(stream).kind != StreamKind::non_blocking;
    pointee(flags) = blocks ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api(__func__, [&] {
    forbid_capture_of(this_call().stream(stream));
    pointee(id) = this_call().stream(stream).id;
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api(__func__, [&] {
    forbid_capture_of(this_call().stream(stream));
    pointee(device) = 0;
  });
}

// A stream's attributes are hints about speed, so they are only kept.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return api(__func__, [&] {
    check_stream_attribute(attribute, pointee(value));
    if (attribute == cudaLaunchAttributePriority) {
      this_call().stream(stream).priority =
          std::clamp(value->priority, greatest_priority, least_priority);
    }
    const auto bytes = std::bit_cast<Stream::Attribute>(pointee(value));
    this_call().stream(stream).attributes[attribute] = bytes;
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return api(__func__, [&] {
    require_stream_attribute(attribute);
    pointee(value) =
        std::bit_cast<cudaStreamAttrValue>(this_call().stream(stream).attributes[attribute]);
    if (attribute == cudaLaunchAttributePriority)
      value->priority = this_call().stream(stream).priority;
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return api(__func__,
             [&] { this_call().stream(to).attributes = this_call().stream(from).attributes; });
}
