// Events.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/events.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

void create_with_flags(cudaEvent_t* event, unsigned flags) {
  constexpr unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  require((flags & ~known) == 0, "The flags are not valid.");
  require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0,
          "cudaEventInterprocess needs cudaEventDisableTiming too.");
  require(event != nullptr, "The place for the new event is null.");
  *event = create_event(this_call(), (flags & cudaEventDisableTiming) == 0, event);
}

void record_with_flags(cudaEvent_t event, cudaStream_t stream_handle, unsigned flags) {
  this_call().event(event);
  Stream& stream = this_call().stream(stream_handle);
  require(flags <= cudaEventRecordExternal, "The flags are not valid.");
  record_event(this_call(), event, stream, flags == cudaEventRecordExternal);
}

}  // namespace

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api(__func__, [&] { create_with_flags(event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api(__func__, [&] { create_with_flags(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(__func__, [&] { destroy_event(this_call(), event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api(__func__, [&] { record_with_flags(event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api(__func__, [&] { record_with_flags(event, stream, flags); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api(__func__, [&] { this_call().query(work_before_event(this_call(), event)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api(__func__, [&] { this_call().block_on(work_before_event(this_call(), event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api(__func__, [&] { measure_between(this_call(), milliseconds, start, end); });
}

#if CUDART_VERSION < 13000
cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}
#endif

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags) {
  return api(__func__, [&] {
    Stream& stream = this_call().stream(stream_handle);
    this_call().event(handle);
    require(flags <= cudaEventWaitExternal, "The flags are not valid.");
    wait_for_event(this_call(), stream, handle, flags == cudaEventWaitExternal);
  });
}
