/// \file
/// Calls that capture a stream's work into a graph.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstddef>
#include <vector>

namespace course::device {

/// Numbered as in CUDA's runtime and driver.
enum class CaptureStatus { none, active, invalidated };

void begin_capture(ApiCall& call, StreamHandle handle, CaptureMode mode);
/// The captured work goes into an existing graph, after these of its nodes.
void begin_capture_into(ApiCall& call, StreamHandle handle, GraphHandle graph,
                        std::vector<NodeHandle> after, CaptureMode mode);
void end_capture(ApiCall& call, StreamHandle handle, GraphHandle* graph);
CaptureStatus capture_status(ApiCall& call, const Stream& stream);
/// The next captured work comes after these nodes too or, with a flag of 1, after these alone.
void update_capture_tail(ApiCall& call, StreamHandle handle, const std::vector<NodeHandle>& nodes,
                         unsigned flags);

/// Stores what the program wants to know about a stream's capture, if there is one.
template <class EdgeData>
void describe_capture(const Stream& stream, auto* id, GraphHandle* graph, const NodeHandle** after,
                      const EdgeData** edges, std::size_t* count) {
  if (!stream.capture) return;
  static std::vector<EdgeData> plain_edges;
  plain_edges.resize(std::max(plain_edges.size(), stream.capture_tail.size()));
  store_if_wanted(id, stream.capture->id);
  store_if_wanted(graph, stream.capture->graph);
  store_if_wanted(after, stream.capture_tail.data());
  store_if_wanted(edges, plain_edges.data());
  store_if_wanted(count, stream.capture_tail.size());
}

/// For a call that a stream does not allow while it is being captured. That spoils the capture.
void forbid_capture_of(Stream& stream);

}  // namespace course::device
