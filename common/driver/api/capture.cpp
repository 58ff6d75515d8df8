// Stream capture.
#include "device/calls/capture.hpp"
#include "device/calls/graphs.hpp"
#include "driver/api/call.hpp"

using namespace course::device;
using namespace course::driver;

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return handle_api(__func__, [&] { begin_capture(this_call(), stream, CaptureMode(mode)); });
}
PER_THREAD(cuStreamBeginCapture, _ptsz)

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode* after,
                                     const CUgraphEdgeData* edges, size_t count,
                                     CUstreamCaptureMode mode) {
  return handle_api(__func__, [&] {
    begin_capture_into(this_call(), stream, graph, node_list(after, count, edges),
                       CaptureMode(mode));
  });
}
PER_THREAD(cuStreamBeginCaptureToGraph, _ptsz)

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return handle_api(__func__, [&] { end_capture(this_call(), stream, graph); });
}
PER_THREAD(cuStreamEndCapture, _ptsz)

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return handle_api(__func__, [&] {
    pointee(status) =
        CUstreamCaptureStatus(capture_status(this_call(), this_call().stream(stream)));
  });
}
PER_THREAD(cuStreamIsCapturing, _ptsz)

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** after,
                                   const CUgraphEdgeData** edges, size_t* count) {
  return handle_api(__func__, [&] {
    const Stream& stream = this_call().stream(handle);
    pointee(status) = CUstreamCaptureStatus(capture_status(this_call(), stream));
    describe_capture(stream, id, graph, after, edges, count);
  });
}
PER_THREAD(cuStreamGetCaptureInfo_v3, _ptsz)

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream stream, CUgraphNode* after,
                                              const CUgraphEdgeData* edges, size_t count,
                                              unsigned flags) {
  return handle_api(__func__, [&] {
    update_capture_tail(this_call(), stream, node_list(after, count, edges), flags);
  });
}
PER_THREAD(cuStreamUpdateCaptureDependencies_v2, _ptsz)

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return device_api(__func__, [&] {
    const CaptureMode before = Streams::exchange_thread_capture_mode(CaptureMode(pointee(mode)));
    *mode = CUstreamCaptureMode(before);
  });
}

// The forms of CUDA 12, which have no data of edges.
#undef cuStreamUpdateCaptureDependencies

extern "C" CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status,
                                              cuuint64_t* id, CUgraph* graph,
                                              const CUgraphNode** after, size_t* count) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, nullptr, count);
}
PER_THREAD(cuStreamGetCaptureInfo_v2, _ptsz)

extern "C" CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* after,
                                                      size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(stream, after, nullptr, count, flags);
}
PER_THREAD(cuStreamUpdateCaptureDependencies, _ptsz)
