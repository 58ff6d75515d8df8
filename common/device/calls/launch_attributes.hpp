/// \file
/// The attributes of launches and streams. The runtime and the driver number them alike, and keep
/// a value in the same union of 64 bytes.
#pragma once

#include "device/calls/launch.hpp"

#include <bit>
#include <span>

namespace course::device {

/// Throws the Failure that CUDA would give for a wrong value, or ends the run if the attribute is
/// not simulated. Those of clusters and of a cooperative launch go into `request`, and the others
/// are hints about speed.
void read_launch_attribute(ApiCall& call, StreamHandle stream, int id, Stream::Attribute bytes,
                           LaunchRequest& request);

/// The same for a list of either API's attributes.
template <class Attribute>
void read_launch_attributes(ApiCall& call, StreamHandle stream, const Attribute* list,
                            unsigned count, LaunchRequest& request) {
  require(list != nullptr || count == 0, "The list of attributes is null.");
  for (const auto& [id, padding, value] : std::span(list, count)) {
    read_launch_attribute(call, stream, id, std::bit_cast<Stream::Attribute>(value), request);
  }
}

/// A stream's attributes are hints about speed, so they are only kept.
void set_stream_attribute(ApiCall& call, StreamHandle stream, int id, Stream::Attribute bytes);
Stream::Attribute stream_attribute(ApiCall& call, StreamHandle stream, int id);

}  // namespace course::device
