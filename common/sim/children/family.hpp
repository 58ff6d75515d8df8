/// @file
/// A family is a grid that the host has launched, and all the work that descends from it.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "sim/children.hpp"
#include "sim/children/conflict_check.hpp"
#include "sim/children/failed_calls.hpp"
#include "sim/children/outcome.hpp"
#include "sim/children/parameter_buffers.hpp"
#include "sim/children/recursion.hpp"
#include "sim/children/schedule.hpp"
#include "sim/children/streams.hpp"
#include "sim/ops/memory/library_call.hpp"

namespace course::sim {

class Family {
 public:
  /// What the device runtime keeps for the grid that is running.
  struct GridState {
    Work& work;
    const Launch& launch;
    GridStreams streams;
    FailedCalls failed_calls;
    /// How much work each thread has queued, tail launches apart.
    std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> queued_by_thread;
    /// Findings and notes about calls that did not fail.
    std::map<std::pair<std::uint32_t, FindingKind>, model::Diagnostic> diagnostics;
  };

  Family(const Launch& root, Memory& memory, RuntimeServices& runtime_services);

  LaunchResult run();

  // These serve the calls of the grid that is running, and throw CallFailure.
  void launch(const LibraryCall& call, const LaunchShape& shape, GridTask task,
              std::uint64_t stream);
  void queue_transfer(const LibraryCall& call, const TransferTask& task, std::uint64_t stream);

  /// Adds a finding or a note at the line of a call. `why` follows the thread's name.
  void report(const LibraryCall& call, FindingKind kind, const std::string& message,
              const std::string& why, const std::string& cure);
  /// The address of a string that kernels can read.
  Address text_in_memory(const char* text);

  [[nodiscard]] GridState& grid() { return *grid_; }

  RuntimeServices& services;
  ParameterBuffers parameter_buffers;

 private:
  Work& queue(const LibraryCall& call, std::uint64_t stream);
  /// Whether the work takes one of the slots for pending launches. Fails if there is none left.
  bool claim_slot(const LibraryCall& call, bool is_tail);
  void check_arguments(const LibraryCall& call, const Kernel& kernel, GridTask& task);
  void check_for_endless_tails(const LibraryCall& call, const LaunchShape& shape,
                               const GridTask& task);

  void run_child(Work& work);
  void run_grid(Work& work, Launch& launch, bool has_private_pointer);
  void stop_if_running_away();
  /// Whether it is nested so deep that the likely cause is a recursion that does not end.
  [[nodiscard]] bool is_deep(const Work& work) const;

  const Launch& root_;
  Memory& memory_;
  Launch child_;  ///< The launch of each child in turn.
  ClockFactory stream_clocks_;
  std::deque<Work> work_;
  Schedule schedule_;
  ConflictCheck conflicts_;
  Outcome outcome_;
  std::optional<GridState> grid_;
  std::map<const Kernel*, Steering> steering_;
  std::map<const char*, Address> texts_;
  /// How many warps of children have lost a launch because the slots were full.
  std::size_t overflowing_warps_ = 0;
};

}  // namespace course::sim
