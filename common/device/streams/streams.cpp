#include "device/streams/streams.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace course::device {
namespace {

constexpr const char* capture_cure =
    "Between cudaStreamBeginCapture and cudaStreamEndCapture, only queue work in the captured "
    "streams. Allocate before, and wait after.";

thread_local CaptureMode thread_capture_mode = CaptureMode::global;

unsigned next_generation() {
  static std::atomic<unsigned> generations = 0;
  return ++generations;
}

[[noreturn]] void fail_invalidated() {
  fail_as_after_effect(Error::stream_capture_invalidated, "An earlier error spoiled the capture.");
}

}  // namespace

Streams::Streams(Queue& queue, Graphs& graphs)
    : queue_(queue), graphs_(graphs), generation_(next_generation()) {
  legacy_->chain = queue_.new_chain();
}

Streams::Legacy Streams::exchange_legacy(Legacy next) {
  if (!next.stream) {
    next.stream = std::make_shared<Stream>();
    next.stream->chain = queue_.new_chain();
  }
  return {std::exchange(legacy_, std::move(next.stream)),
          std::exchange(blocking_tails_, std::move(next.blocking_tails))};
}

StreamHandle Streams::create(StreamKind kind, int priority) {
  const auto stream = std::make_shared<Stream>();
  stream->id = ++last_id_;
  stream->kind = kind;
  stream->chain = queue_.new_chain();
  stream->priority = priority;
  queue_.allow_concurrency();
  return stream->handle = created_.add(stream);
}

void Streams::destroy(StreamHandle handle) {
  require(handle != nullptr && handle != legacy_stream() && handle != per_thread_stream(),
          "A default stream cannot be destroyed.", Error::invalid_resource_handle);
  const Stream& stream = created_[handle];
  if (stream.last && queue_.has_waited_for(stream.last->epoch())) blocking_tails_.erase(stream.id);
  created_.remove(handle);
}

Stream& Streams::stream_of_this_thread() {
  thread_local StreamHandle handle = nullptr;
  thread_local unsigned created_in = 0;
  if (std::exchange(created_in, generation_) != generation_) handle = create(StreamKind::blocking);
  return created_[handle];
}

Stream& Streams::operator[](StreamHandle handle) {
  if (handle == nullptr || handle == legacy_stream()) return *legacy_;
  return handle == per_thread_stream() ? stream_of_this_thread() : created_[handle];
}

std::vector<OperationId> Streams::tail_of(const Stream& stream) {
  std::vector<OperationId> tail{stream.tail()};
  if (stream.kind == StreamKind::blocking) tail.push_back(legacy_->tail());
  if (stream.kind == StreamKind::legacy) {
    for (const auto& [id, operation] : blocking_tails_) tail.push_back(operation->id);
    std::erase_if(blocking_tails_,
                  [&](const auto& entry) { return queue_.has_waited_for(entry.second->epoch()); });
  }
  return tail;
}

void Streams::advance(Stream& stream, const Queue::Pointer& operation) {
  if (operation->id > stream.tail()) stream.last = operation;
  if (stream.kind == StreamKind::blocking) blocking_tails_[stream.id] = stream.last;
  if (stream.kind == StreamKind::legacy) {
    std::erase_if(blocking_tails_,
                  [&](const auto& entry) { return entry.second->id < operation->id; });
  }
}

Queue::Pointer Streams::submit(const Origin& origin, Stream& stream, Task task,
                               std::vector<OperationId> also_after) {
  forbid_implicit_capture(stream);
  if (origin.traced) record(task, *origin.traced);
  if (stream.capture) {
    capture_node(origin, stream, node_for(std::move(task), origin.site));
    return nullptr;
  }
  for (const OperationId id : tail_of(stream)) also_after.push_back(id);
  auto operation = queue_.add({.task = std::move(task),
                               .site = origin.site,
                               .stream_kind = stream.kind,
                               .chain = stream.chain,
                               .after = std::move(also_after),
                               .traced = origin.traced});
  advance(stream, operation);
  queue_.make_room();
  return operation;
}

void Streams::begin_capture(Stream& stream, GraphHandle graph, CaptureMode mode) {
  stream.capture = std::make_shared<Capture>(++last_id_, graph, mode, std::this_thread::get_id());
  stream.capture->streams.push_back(stream.shared_from_this());
  captures_.push_back(stream.capture);
}

void Streams::capture_node(const Origin& origin, Stream& stream, Node node) {
  if (stream.capture->invalidated) fail_invalidated();
  origin.entry().captured = true;
  stream.capture_tail = {
      graphs_.add_node(stream.capture->graph, std::move(node), stream.capture_tail)};
}

void Streams::join_capture(const Origin& origin, Stream& stream, const Event& event) {
  require(!event.capture->streams.empty(), "The event was recorded in a capture that has ended.");
  if (stream.kind == StreamKind::legacy || (stream.capture && stream.capture != event.capture)) {
    event.capture->invalidated = true;
    fail(stream.capture ? Error::stream_capture_merge : Error::stream_capture_implicit,
         "This stream cannot join the capture in which the event was recorded.", capture_cure);
  }
  if (!stream.capture) {
    stream.capture = event.capture;
    stream.capture->streams.push_back(stream.shared_from_this());
  }
  origin.entry().captured = true;
  for (NodeHandle node : event.capture_tail) {
    if (std::ranges::count(stream.capture_tail, node) == 0) stream.capture_tail.push_back(node);
  }
}

GraphHandle Streams::end_capture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, "The stream is not being captured.", Error::illegal_state);
  require(capture->streams[0].get() == &stream, "Another stream began this capture.",
          Error::stream_capture_unmatched);
  require(capture->mode == CaptureMode::relaxed || capture->thread == std::this_thread::get_id(),
          "Another thread began this capture.", Error::stream_capture_wrong_thread);

  const Graph& graph = graphs_[capture->graph];
  const auto joined = graph.leading_to(stream.capture_tail);
  bool all_joined = true;
  for (const auto& member : std::exchange(capture->streams, {})) {
    for (NodeHandle node : std::exchange(member->capture_tail, {})) {
      all_joined = all_joined && joined.contains(node);
    }
    member->capture.reset();
  }
  std::erase(captures_, capture);
  if (capture->invalidated) fail_invalidated();
  if (!all_joined) {
    fail(Error::stream_capture_unjoined, "Work in another stream has not been joined to this one.",
         "Record an event in that stream, and make this one wait for it, before the capture ends.");
  }
  return capture->graph;
}

void Streams::forbid_implicit_capture(const Stream& stream) {
  if (stream.kind != StreamKind::legacy) return;
  for (const auto& capture : captures_) {
    for (const auto& member : capture->streams) {
      if (member->kind != StreamKind::blocking) continue;
      capture->invalidated = true;
      fail(Error::stream_capture_implicit,
           "It uses the default stream, which would wait for a stream that is being captured.",
           capture_cure);
    }
  }
}

void Streams::forbid_waiting_for(Stream& stream) {
  forbid_implicit_capture(stream);
  if (!stream.capture) return forbid_unsafe_call();
  stream.capture->invalidated = true;
  fail(Error::stream_capture_unsupported,
       "The stream is being captured, so its work is not running and cannot be waited for.",
       capture_cure);
}

void Streams::forbid_unsafe_call(bool in_any_mode) {
  for (const auto& capture : captures_) {
    const bool forbidden =
        capture->thread == std::this_thread::get_id()
            ? capture->mode != CaptureMode::relaxed && thread_capture_mode != CaptureMode::relaxed
            : capture->mode == CaptureMode::global && thread_capture_mode == CaptureMode::global;
    if (!forbidden && !in_any_mode) continue;
    capture->invalidated = true;
    fail(Error::stream_capture_unsupported, "It is not allowed while a stream is being captured.",
         capture_cure);
  }
}

CaptureMode Streams::exchange_thread_capture_mode(CaptureMode mode) {
  return std::exchange(thread_capture_mode, mode);
}

void Streams::abandon_captures() {
  for (const auto& capture : std::exchange(captures_, {})) {
    for (const auto& member : std::exchange(capture->streams, {})) {
      member->capture.reset();
      member->capture_tail.clear();
    }
  }
}

void Streams::reset() {
  abandon_captures();
  created_.clear();
  events.clear();
  blocking_tails_.clear();
  legacy_->last.reset();
  generation_ = next_generation();
}

}  // namespace course::device
