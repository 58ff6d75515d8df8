// Stream capture.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

Stream& stream_to_capture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  Stream& stream = this_call().stream(handle);
  require(unsigned(mode) <= cudaStreamCaptureModeRelaxed, "That is not a cudaStreamCaptureMode.");
  if (stream.kind == StreamKind::legacy) {
    fail(Error::stream_capture_unsupported, "The default stream cannot be captured.",
         "Create a stream, and queue the work in that.");
  }
  require(!stream.capture, "The stream is already being captured.", Error::illegal_state);
  return stream;
}

cudaStreamCaptureStatus capture_status(const Stream& stream) {
  for (const auto& capture : the_device().streams.captures()) {
    for (const auto& member : capture->streams) {
      if (stream.kind != StreamKind::legacy || member->kind != StreamKind::blocking) continue;
      fail(Error::stream_capture_implicit,
           "The default stream cannot be used while a stream that it waits for is being captured.",
           "Ask about the stream that you use, or create that with cudaStreamNonBlocking.");
    }
  }
  if (!stream.capture) return cudaStreamCaptureStatusNone;
  return stream.capture->invalidated ? cudaStreamCaptureStatusInvalidated
                                     : cudaStreamCaptureStatusActive;
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return api(__func__, [&] {
    Stream& stream = stream_to_capture(handle, mode);
    the_device().streams.begin_capture(stream, the_device().graphs.create(), CaptureMode(mode));
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count,
                                          cudaStreamCaptureMode mode) {
  return api(__func__, [&] {
    Stream& stream = stream_to_capture(handle, mode);
    the_device().graphs[graph];
    stream.capture_tail = node_list(after, count, edges);
    the_device().streams.begin_capture(stream, graph, CaptureMode(mode));
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api(__func__, [&] {
    store_if_wanted(graph, nullptr);
    the_device().streams.forbid_implicit_capture(this_call().stream(stream));
    store_if_wanted(graph, the_device().streams.end_capture(this_call().stream(stream)));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api(__func__, [&] { pointee(status) = capture_status(this_call().stream(stream)); });
}

cudaError_t NEWEST(cudaStreamGetCaptureInfo,
                   _v3)(cudaStream_t handle, cudaStreamCaptureStatus* status,
                        unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** after,
                        const cudaGraphEdgeData** edges, size_t* count) {
  return api(__func__, [&] {
    const Stream& stream = this_call().stream(handle);
    pointee(status) = capture_status(stream);
    if (!stream.capture) return;
    static std::vector<cudaGraphEdgeData> plain_edges;
    plain_edges.resize(std::max(plain_edges.size(), stream.capture_tail.size()));
    store_if_wanted(id, stream.capture->id);
    store_if_wanted(graph, stream.capture->graph);
    store_if_wanted(after, stream.capture_tail.data());
    store_if_wanted(edges, plain_edges.data());
    store_if_wanted(count, stream.capture_tail.size());
  });
}

cudaError_t NEWEST(cudaStreamUpdateCaptureDependencies,
                   _v2)(cudaStream_t handle, cudaGraphNode_t* after, const cudaGraphEdgeData* edges,
                        size_t count, unsigned flags) {
  return api(__func__, [&] {
    Stream& stream = this_call().stream(handle);
    require(stream.capture != nullptr, "The stream is not being captured.", Error::illegal_state);
    require(flags <= cudaStreamSetCaptureDependencies, "The flags are not valid.");
    const auto added = node_list(after, count, edges);
    if (flags == cudaStreamSetCaptureDependencies) stream.capture_tail.clear();
    for (cudaGraphNode_t node : added) {
      std::erase(stream.capture_tail, node);
      stream.capture_tail.push_back(node);
    }
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api(__func__, [&] {
    const CaptureMode before = Streams::exchange_thread_capture_mode(CaptureMode(pointee(mode)));
    *mode = cudaStreamCaptureMode(before);
  });
}
