// Streams, host functions and events.
#include "device/calls/events.hpp"
#include "device/calls/launch_attributes.hpp"
#include "device/calls/stream_calls.hpp"
#include "device/calls/synchronization.hpp"
#include "driver/api/call.hpp"
#include "driver/api/tasks.hpp"

#include <bit>

using namespace course::device;
using namespace course::driver;

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return api(__func__, [&] { create_stream_with_flags(this_call(), stream, flags, 0); });
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return api(__func__, [&] { create_stream_with_flags(this_call(), stream, flags, priority); });
}

CUresult cuStreamDestroy(CUstream stream) {
  return handle_api(__func__, [&] { destroy_stream(this_call(), stream); });
}
ALSO_FIRST_FORM(cuStreamDestroy)

CUresult cuStreamSynchronize(CUstream stream) {
  return handle_api(__func__, [&] { this_call().block_on(work_in_stream(this_call(), stream)); });
}
PER_THREAD(cuStreamSynchronize, _ptsz)

CUresult cuStreamQuery(CUstream stream) {
  return handle_api(__func__, [&] { this_call().query(work_in_stream(this_call(), stream)); });
}
PER_THREAD(cuStreamQuery, _ptsz)

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return handle_api(
      __func__, [&] { this_call().submit(this_call().stream(stream), host_task(function, data)); });
}
PER_THREAD(cuLaunchHostFunc, _ptsz)

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data,
                             unsigned flags) {
  return handle_api(__func__, [&] {
    require(callback != nullptr && flags == 0, "The callback is null, or the flags are not 0.");
    queue_callback(this_call(), stream,
                   {[=] { callback(stream, result_of(sticky_error(the_device())), data); }});
  });
}
PER_THREAD(cuStreamAddCallback, _ptsz)

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return handle_api(__func__, [&] { pointee(priority) = this_call().stream(stream).priority; });
}
PER_THREAD(cuStreamGetPriority, _ptsz)

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return handle_api(__func__, [&] { pointee(flags) = stream_flags(this_call(), stream); });
}
PER_THREAD(cuStreamGetFlags, _ptsz)

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return handle_api(__func__, [&] { pointee(id) = uncaptured_stream(this_call(), stream).id; });
}
PER_THREAD(cuStreamGetId, _ptsz)

CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return handle_api(__func__, [&] {
    uncaptured_stream(this_call(), stream);
    pointee(device) = 0;
  });
}
PER_THREAD(cuStreamGetDevice, _ptsz)

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green_context) {
  return handle_api(__func__, [&] {
    this_call().stream(stream);
    pointee(context) = the_device().contexts.entered();
    store_if_wanted(green_context, nullptr);
  });
}
PER_THREAD(cuStreamGetCtx_v2, _ptsz)

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return cuStreamGetCtx_v2(stream, context, nullptr);
}
PER_THREAD(cuStreamGetCtx, _ptsz)

CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute,
                              const CUstreamAttrValue* value) {
  return handle_api(__func__, [&] {
    set_stream_attribute(this_call(), stream, attribute,
                         std::bit_cast<Stream::Attribute>(pointee(value)));
  });
}
PER_THREAD(cuStreamSetAttribute, _ptsz)

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue* value) {
  return handle_api(__func__, [&] {
    pointee(value) =
        std::bit_cast<CUstreamAttrValue>(stream_attribute(this_call(), stream, attribute));
  });
}
PER_THREAD(cuStreamGetAttribute, _ptsz)

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return handle_api(
      __func__, [&] { this_call().stream(to).attributes = this_call().stream(from).attributes; });
}
PER_THREAD(cuStreamCopyAttributes, _ptsz)

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return handle_api(__func__,
                    [&] { wait_for_event_with_flags(this_call(), stream, event, flags); });
}
PER_THREAD(cuStreamWaitEvent, _ptsz)

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return api(__func__, [&] { create_event_with_flags(this_call(), event, flags); });
}

CUresult cuEventDestroy(CUevent event) {
  return handle_api(__func__, [&] { destroy_event(this_call(), event); });
}
ALSO_FIRST_FORM(cuEventDestroy)

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return handle_api(__func__, [&] { record_event_with_flags(this_call(), event, stream, 0); });
}
PER_THREAD(cuEventRecord, _ptsz)

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return handle_api(__func__, [&] { record_event_with_flags(this_call(), event, stream, flags); });
}
PER_THREAD(cuEventRecordWithFlags, _ptsz)

CUresult cuEventQuery(CUevent event) {
  return handle_api(__func__, [&] { this_call().query(work_before_event(this_call(), event)); });
}

CUresult cuEventSynchronize(CUevent event) {
  return handle_api(__func__, [&] { this_call().block_on(work_before_event(this_call(), event)); });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return handle_api(__func__, [&] { measure_between(this_call(), milliseconds, start, end); });
}
EXPORT_AS(cuEventElapsedTime, cuEventElapsedTime_v2)
