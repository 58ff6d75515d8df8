// Events.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/events.hpp"
#include "device/calls/stream_calls.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api(__func__, [&] { create_event_with_flags(this_call(), event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api(__func__, [&] { create_event_with_flags(this_call(), event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(__func__, [&] { destroy_event(this_call(), event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api(__func__,
             [&] { record_event_with_flags(this_call(), event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api(__func__, [&] { record_event_with_flags(this_call(), event, stream, flags); });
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
  return api(__func__,
             [&] { wait_for_event_with_flags(this_call(), stream_handle, handle, flags); });
}
