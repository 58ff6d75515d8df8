/// \file
/// Streams and events: the rules by which a call's work comes after other work.
#pragma once

#include "device/base/handles.hpp"
#include "device/streams/graph.hpp"
#include "device/streams/queue.hpp"

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <thread>
#include <vector>

namespace course::device {

struct Stream;

/// The handles that CUDA gives the two default streams. A null handle is the legacy stream too.
inline StreamHandle legacy_stream() { return reinterpret_cast<StreamHandle>(0x1); }
inline StreamHandle per_thread_stream() { return reinterpret_cast<StreamHandle>(0x2); }

/// Which threads a capture forbids to make calls that might wait. Numbered as in CUDA.
enum class CaptureMode { global, own_thread, relaxed };

/// A graph that is being captured from one stream and from those that have joined it.
struct Capture {
  unsigned long long id = 0;
  GraphHandle graph = nullptr;
  CaptureMode mode = CaptureMode::global;
  std::thread::id thread;
  std::vector<std::shared_ptr<Stream>> streams;  ///< The first began it. Empty once it has ended.
  bool invalidated = false;
};

struct Stream : std::enable_shared_from_this<Stream> {
  using Attribute = std::array<std::byte, 64>;

  unsigned long long id = 0;
  StreamHandle handle = nullptr;
  StreamKind kind = StreamKind::legacy;
  int priority = 0;
  std::map<int, Attribute> attributes;  ///< Hints about speed, kept as given
  Chain chain = 0;
  Queue::Pointer last;  ///< The last operation in it, or null

  std::shared_ptr<Capture> capture;
  std::vector<NodeHandle> capture_tail;

  [[nodiscard]] OperationId tail() const { return last ? last->id : 0; }
};

struct Event {
  bool timed = true;
  Queue::Pointer record;  ///< Null until it is recorded

  std::shared_ptr<Capture> capture;  ///< Set if it was last recorded in one
  std::vector<NodeHandle> capture_tail;
};

class Streams {
 public:
  /// A context's legacy stream, and the work that it must wait for.
  struct Legacy {
    std::shared_ptr<Stream> stream;  ///< Null in a context that has never been entered
    std::map<unsigned long long, Queue::Pointer> blocking_tails;
  };

  Streams(Queue& queue, Graphs& graphs);

  /// Takes another context's legacy stream into use, and returns the one that was.
  Legacy exchange_legacy(Legacy next);

  /// `kind` is blocking or non-blocking.
  StreamHandle create(StreamKind kind, int priority = 0);
  void destroy(StreamHandle handle);
  /// Knows the default streams' handles too. Throws Failure for one that is not a stream.
  Stream& operator[](StreamHandle handle);

  /// What the next work in this stream must come after.
  std::vector<OperationId> tail_of(const Stream& stream);
  /// Queues a task. If the stream is being captured, adds it to the graph and returns null.
  Queue::Pointer submit(const Origin& origin, Stream& stream, Task task,
                        std::vector<OperationId> also_after = {});
  /// Makes an operation that is already queued the last of a stream.
  void advance(Stream& stream, const Queue::Pointer& operation);

  void begin_capture(Stream& stream, GraphHandle graph, CaptureMode mode);
  /// Gives the graph. The capture ends even if this throws Failure.
  GraphHandle end_capture(Stream& stream);
  /// Adds a node after the stream's captured work.
  void capture_node(const Origin& origin, Stream& stream, Node node);
  /// Makes a stream wait for an event that was recorded in a capture, and so part of that capture.
  static void join_capture(const Origin& origin, Stream& stream, const Event& event);

  // A capture forbids some calls. These three throw Failure for them, and invalidate the capture.
  /// For a call that uses `stream`. The legacy stream would wait for a captured blocking stream.
  void forbid_implicit_capture(const Stream& stream);
  /// For a call that waits for `stream`.
  void forbid_waiting_for(Stream& stream);
  /// For a call that might wait for any stream. The capture modes decide, unless `in_any_mode`.
  void forbid_unsafe_call(bool in_any_mode = false);
  /// Sets the calling thread's capture mode, and returns the one that it had.
  static CaptureMode exchange_thread_capture_mode(CaptureMode mode);

  /// Those that have begun and not ended.
  [[nodiscard]] const std::vector<std::shared_ptr<Capture>>& captures() const { return captures_; }
  void abandon_captures();
  /// As after cudaDeviceReset.
  void reset();

  Handles<EventHandle, Event> events{"event", Error::invalid_resource_handle};

 private:
  Stream& stream_of_this_thread();

  Queue& queue_;
  Graphs& graphs_;
  /// Changes at a reset, which tells each thread that its per-thread stream is gone.
  unsigned generation_;

  Handles<StreamHandle, Stream> created_{"stream", Error::invalid_resource_handle};
  std::shared_ptr<Stream> legacy_ = std::make_shared<Stream>();
  /// The last work of each blocking stream since the legacy stream's last, by the stream's id.
  std::map<unsigned long long, Queue::Pointer> blocking_tails_;
  std::vector<std::shared_ptr<Capture>> captures_;
  unsigned long long last_id_ = 0;
};

}  // namespace course::device
