// A queue and its streams with no GPU behind them: work that runs is only written down.
#pragma once

#include "device/streams/streams.hpp"

#include <map>
#include <optional>
#include <vector>

namespace course::device {

using Ids = std::vector<OperationId>;

class RecordingRunner final : public Runner {
 public:
  static constexpr double duration_us = 10;

  void prepare(Operation&) override {}
  void run(Operation& operation, const std::vector<const Operation*>& others,
           bool want_footprint) override {
    for (const Operation* other : others) concurrent[operation.id].push_back(other->id);
    if (want_footprint) footprints.push_back(operation.id);
    finish(operation);
  }
  void call_host_function(Operation& operation) override {
    std::get<HostTask>(operation.task).function();
    finish(operation);
  }
  void await_host_function(const Operation&) override {}
  void print_output(Operation& operation) override { printed.push_back(operation.id); }
  [[nodiscard]] bool holds_findings() const override { return has_held_finding; }
  void publish_findings() override { has_held_finding = false; }

  Ids ran, printed, footprints;
  std::map<OperationId, Ids> concurrent;  ///< What each operation was told that it may overlap
  bool has_held_finding = false;

 private:
  void finish(Operation& operation) {
    ran.push_back(operation.id);
    operation.end_us = operation.start_us + duration_us;
    operation.state = Operation::State::done;
  }
};

struct QueueFixture {
  /// Queues ordinary work, which a query or a check for conflicts does not pass over as a marker.
  OperationId add(Ids after = {}, Task task = FillTask{}) {
    return queue.add({.task = std::move(task), .after = std::move(after)})->id;
  }

  Settings settings;
  VirtualClock clock{settings};
  Trace trace;
  RecordingRunner runner;
  Queue queue{runner, clock, trace};
};

struct StreamsFixture : QueueFixture {
  Stream& new_stream(StreamKind kind) { return streams[streams.create(kind)]; }
  /// Returns 0 if the work is captured.
  OperationId submit(Stream& stream) {
    const Queue::Pointer operation = streams.submit({}, stream, FillTask{});
    return operation ? operation->id : 0;
  }

  Graphs graphs;
  Streams streams{queue, graphs};
  Stream& legacy = streams[nullptr];
};

/// The error that a call fails with, or Error::none.
template <class Body>
Error error_of(const Body& body) {
  try {
    body();
  } catch (const Failure& failure) {
    return failure.code;
  }
  return Error::none;
}

}  // namespace course::device
