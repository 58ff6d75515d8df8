// Hints about where to keep managed memory.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/hints.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return api(__func__, [&] { attach_to_stream(this_call(), stream, pointer, bytes, flags); });
}

cudaError_t NEWEST(cudaMemPrefetchAsync, _v2)(const void* pointer, size_t bytes,
                                              cudaMemLocation place, unsigned flags,
                                              cudaStream_t stream) {
  return api(__func__,
             [&] { prefetch(this_call(), pointer, bytes, place_of(place), flags, stream); });
}

cudaError_t NEWEST(cudaMemAdvise, _v2)(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                       cudaMemLocation place) {
  return api(__func__, [&] { advise(this_call(), pointer, bytes, advice, place_of(place)); });
}

cudaError_t cudaMemRangeGetAttribute(void* result, size_t result_bytes,
                                     cudaMemRangeAttribute attribute, const void* pointer,
                                     size_t bytes) {
  return api(__func__,
             [&] { read_hint(this_call(), result, result_bytes, attribute, pointer, bytes); });
}

cudaError_t cudaMemRangeGetAttributes(void** results, size_t* result_bytes,
                                      cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  return api(__func__, [&] {
    read_hints(this_call(), results, result_bytes, attributes, count, pointer, bytes);
  });
}

#if CUDART_VERSION < 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return api(__func__,
             [&] { prefetch(this_call(), pointer, bytes, place_of_device(device), 0, stream); });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return api(__func__,
             [&] { advise(this_call(), pointer, bytes, advice, place_of_device(device)); });
}
#endif
