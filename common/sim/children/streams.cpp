#include "sim/children/streams.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "sim/children.hpp"

namespace course::sim {
namespace {

/// No handle is given out twice, so one that another grid made is never taken for a grid's own.
constexpr std::uint64_t first_handle = std::uint64_t{0x0c} << 48;
std::atomic<std::uint64_t> next_handle = first_handle;

}  // namespace

std::uint64_t GridStreams::create(bool is_event) {
  const std::uint64_t handle = next_handle++;
  handles_[handle].is_event = is_event;
  return handle;
}

std::uint64_t GridStreams::create_stream() { return create(false); }
std::uint64_t GridStreams::create_event() { return create(true); }

void GridStreams::require_handle(std::uint64_t handle, bool is_event) const {
  const auto found = handles_.find(handle);
  if (found != handles_.end() && found->second.is_event == is_event) return;
  const char* noun = is_event ? "event" : "stream";
  const bool is_other_grids = handle >= first_handle && handle < next_handle;
  throw CallFailure{
      .why = is_other_grids
                 ? fmt::format("The {} was made by another grid.", noun)
                 : fmt::format("The {} was not made in a kernel. It may be the host's.", noun),
      .cure = fmt::format("A grid can use only the {0}s that its own threads have made: not those "
                          "of the host, its parent or its children. Make the {0} in this kernel.",
                          noun)};
}

void GridStreams::require_stream(std::uint64_t handle) const {
  if (handle > fire_and_forget_stream) require_handle(handle, false);
}

bool GridStreams::is_destroyed(std::uint64_t handle) const {
  const auto found = handles_.find(handle);
  return found != handles_.end() && found->second.is_destroyed;
}

void GridStreams::destroy_stream(std::uint64_t handle) {
  if (handle <= fire_and_forget_stream)
    throw CallFailure{.why = "Only a stream from cudaStreamCreateWithFlags can be destroyed."};
  require_handle(handle, false);
  handles_[handle].is_destroyed = true;
}

void GridStreams::destroy_event(std::uint64_t handle) {
  require_handle(handle, true);
  handles_[handle].is_destroyed = true;
}

GridStreams::Stream& GridStreams::stream_for(std::uint64_t handle, const Actor& caller) {
  require_stream(handle);
  const StreamKey key = handle <= legacy_stream ? StreamKey{null_stream, caller.block, 0}
                        : handle == per_thread_stream
                            ? StreamKey{handle, caller.block, caller.thread}
                            : StreamKey{handle, 0, 0};
  const auto [entry, added] = streams_.try_emplace(key);
  if (added || handle == fire_and_forget_stream) entry->second = {.number = stream_count_++};
  return entry->second;
}

GridStreams::Stream& GridStreams::stream_for_events(std::uint64_t handle, const Actor& caller) {
  if (handle == tail_stream || handle == fire_and_forget_stream) {
    throw CallFailure{
        .why = "cudaStreamTailLaunch and cudaStreamFireAndForget cannot record or wait for events.",
        .cure =
            "Use a stream from cudaStreamCreateWithFlags. A tail launch needs no event: it "
            "waits for all the grid's other work."};
  }
  return stream_for(handle, caller);
}

void GridStreams::record(std::uint64_t event, std::uint64_t stream, const Actor& caller) {
  require_handle(event, true);
  const Stream& from = stream_for_events(stream, caller);
  Frontier& recorded = handles_[event].recorded = from.frontier;
  clocks_.join(recorded.after, clocks_.of_block(from.number, from.length));
}

void GridStreams::wait(std::uint64_t stream, std::uint64_t event, const Actor& caller) {
  require_handle(event, true);
  Frontier& waiting = stream_for_events(stream, caller).frontier;
  const Frontier& recorded = handles_[event].recorded;
  clocks_.join(waiting.after, recorded.after);
  for (Work* last : recorded.last) {
    if (std::ranges::find(waiting.last, last) == waiting.last.end()) waiting.last.push_back(last);
  }
}

std::vector<Work*> GridStreams::place(Work& work, std::uint64_t stream) {
  Stream& into = stream_for(stream, work.origin.actor);
  work.place = {into.number, into.length++, stream == tail_stream, into.frontier.after};
  return std::exchange(into.frontier.last, {&work});
}

}  // namespace course::sim
