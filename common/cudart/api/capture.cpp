// Stream capture.
#include "device/calls/capture.hpp"
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/graphs.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return api(__func__, [&] { begin_capture(this_call(), handle, CaptureMode(mode)); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count,
                                          cudaStreamCaptureMode mode) {
  return api(__func__, [&] {
    begin_capture_into(this_call(), handle, graph, node_list(after, count, edges),
                       CaptureMode(mode));
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api(__func__, [&] { end_capture(this_call(), stream, graph); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api(__func__, [&] {
    pointee(status) =
        cudaStreamCaptureStatus(capture_status(this_call(), this_call().stream(stream)));
  });
}

cudaError_t NEWEST(cudaStreamGetCaptureInfo,
                   _v3)(cudaStream_t handle, cudaStreamCaptureStatus* status,
                        unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** after,
                        const cudaGraphEdgeData** edges, size_t* count) {
  return api(__func__, [&] {
    const Stream& stream = this_call().stream(handle);
    pointee(status) = cudaStreamCaptureStatus(capture_status(this_call(), stream));
    describe_capture(stream, id, graph, after, edges, count);
  });
}

cudaError_t NEWEST(cudaStreamUpdateCaptureDependencies,
                   _v2)(cudaStream_t handle, cudaGraphNode_t* after, const cudaGraphEdgeData* edges,
                        size_t count, unsigned flags) {
  return api(__func__, [&] {
    update_capture_tail(this_call(), handle, node_list(after, count, edges), flags);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api(__func__, [&] {
    const CaptureMode before = Streams::exchange_thread_capture_mode(CaptureMode(pointee(mode)));
    *mode = cudaStreamCaptureMode(before);
  });
}
