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
  void run(Operation& operation, const Queue&, FootprintNeed need) override {
    for (const auto& [other, epoch] : epochs_) {
      if (operation.clock.covers(epoch)) continue;
      concurrent[operation.id].push_back(other);
      concurrent[other].push_back(operation.id);
    }
    if (need == FootprintNeed::certain) footprints.push_back(operation.id);
    if (operation.may_wait_for_host) {
      operation.state = Operation::State::suspended;
    } else {
      finish(operation);
    }
  }
  bool pause_for_host() override { return flag_is_set; }
  void resume(Operation& operation, bool last_chance) override {
    if (flag_is_set || last_chance) finish(operation);
  }
  void note_wait(Epoch) override {}
  void note_idle() override {}
  void call_host_function(Operation& operation, Queue&) override {
    std::get<HostTask>(operation.task).function();
    finish(operation);
  }
  void await_host_function(const Operation&) override {}
  void print_output(Operation& operation) override { printed.push_back(operation.id); }
  [[nodiscard]] bool holds_findings() const override { return has_held_finding; }
  void publish_findings() override { has_held_finding = false; }

  Ids ran, printed, footprints;
  std::map<OperationId, Ids> concurrent;  ///< The operations that ran and are not ordered with each
  bool has_held_finding = false;
  bool flag_is_set = false;  ///< What an operation that may wait for the host is waiting for

 private:
  void finish(Operation& operation) {
    ran.push_back(operation.id);
    epochs_[operation.id] = operation.epoch();
    operation.end_us = operation.start_us + duration_us;
    operation.state = Operation::State::done;
  }

  std::map<OperationId, Epoch> epochs_;
};

struct QueueFixture {
  /// Queues ordinary work, which a query or a check for conflicts does not pass over as a marker.
  OperationId add(Ids after = {}, Task task = FillTask{}) {
    return added
        .emplace_back(queue.add(
            {.task = std::move(task), .chain = queue.new_chain(), .after = std::move(after)}))
        ->id;
  }

  Settings settings;
  VirtualClock clock{settings};
  Trace trace;
  RecordingRunner runner;
  Queue queue{runner, clock, trace};
  std::vector<Queue::Pointer> added;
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
