#include "device/calls/capture.hpp"

#include <driver_types.h>

namespace course::device {
namespace {

Stream& stream_to_capture(ApiCall& call, StreamHandle handle, CaptureMode mode) {
  Stream& stream = call.stream(handle);
  require(unsigned(mode) <= unsigned(CaptureMode::relaxed), "That is not a cudaStreamCaptureMode.");
  if (stream.kind == StreamKind::legacy) {
    fail(Error::stream_capture_unsupported, "The default stream cannot be captured.",
         "Create a stream, and queue the work in that.");
  }
  require(!stream.capture, "The stream is already being captured.", Error::illegal_state);
  return stream;
}

}  // namespace

void begin_capture(ApiCall& call, StreamHandle handle, CaptureMode mode) {
  Stream& stream = stream_to_capture(call, handle, mode);
  call.device.streams.begin_capture(stream, call.device.graphs.create(), mode);
}

void begin_capture_into(ApiCall& call, StreamHandle handle, GraphHandle graph,
                        std::vector<NodeHandle> after, CaptureMode mode) {
  Stream& stream = stream_to_capture(call, handle, mode);
  call.device.graphs[graph];
  stream.capture_tail = std::move(after);
  call.device.streams.begin_capture(stream, graph, mode);
}

void end_capture(ApiCall& call, StreamHandle handle, GraphHandle* graph) {
  store_if_wanted(graph, nullptr);
  call.device.streams.forbid_implicit_capture(call.stream(handle));
  store_if_wanted(graph, call.device.streams.end_capture(call.stream(handle)));
}

CaptureStatus capture_status(ApiCall& call, const Stream& stream) {
  for (const auto& capture : call.device.streams.captures()) {
    for (const auto& member : capture->streams) {
      if (stream.kind != StreamKind::legacy || member->kind != StreamKind::blocking) continue;
      fail(Error::stream_capture_implicit,
           "The default stream cannot be used while a stream that it waits for is being captured.",
           "Ask about the stream that you use, or create that with cudaStreamNonBlocking.");
    }
  }
  if (!stream.capture) return CaptureStatus::none;
  return stream.capture->invalidated ? CaptureStatus::invalidated : CaptureStatus::active;
}

void update_capture_tail(ApiCall& call, StreamHandle handle, const std::vector<NodeHandle>& nodes,
                         unsigned flags) {
  Stream& stream = call.stream(handle);
  require(stream.capture != nullptr, "The stream is not being captured.", Error::illegal_state);
  require(flags <= cudaStreamSetCaptureDependencies, "The flags are not valid.");
  if (flags == cudaStreamSetCaptureDependencies) stream.capture_tail.clear();
  for (NodeHandle node : nodes) {
    std::erase(stream.capture_tail, node);
    stream.capture_tail.push_back(node);
  }
}

void forbid_capture_of(Stream& stream) {
  if (!stream.capture) return;
  stream.capture->invalidated = true;
  fail(Error::stream_capture_unsupported, "It is not allowed on a stream that is being captured.",
       "Make the call before cudaStreamBeginCapture, or after cudaStreamEndCapture.");
}

}  // namespace course::device
