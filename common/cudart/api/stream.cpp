// Streams and host functions.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/launch_attributes.hpp"
#include "device/calls/stream_calls.hpp"
#include "device/calls/synchronization.hpp"

#include <bit>

using namespace course;
using namespace course::cudart;
using namespace course::device;

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return api(__func__,
             [&] { create_stream_with_flags(this_call(), stream, cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api(__func__, [&] { create_stream_with_flags(this_call(), stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api(__func__, [&] { create_stream_with_flags(this_call(), stream, flags, priority); });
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
    queue_callback(this_call(), handle, host_task([=] {
                     callback(handle, cudaError_t(sticky_error(the_device())), data);
                   }));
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
  return api(__func__, [&] { pointee(flags) = stream_flags(this_call(), stream); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api(__func__, [&] { pointee(id) = uncaptured_stream(this_call(), stream).id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api(__func__, [&] {
    uncaptured_stream(this_call(), stream);
    pointee(device) = 0;
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return api(__func__, [&] {
    set_stream_attribute(this_call(), stream, attribute,
                         std::bit_cast<Stream::Attribute>(pointee(value)));
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return api(__func__, [&] {
    pointee(value) =
        std::bit_cast<cudaStreamAttrValue>(stream_attribute(this_call(), stream, attribute));
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return api(__func__,
             [&] { this_call().stream(to).attributes = this_call().stream(from).attributes; });
}
