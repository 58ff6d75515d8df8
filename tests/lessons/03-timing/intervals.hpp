/// @file
/// Reads from the simulator's trace what lay between the events that an answer measured.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "calls.hpp"
#include "support/text.hpp"

namespace course::grading {

/// What lay between the two events of one cudaEventElapsedTime.
struct Interval {
  float milliseconds = 0;
  int launches = 0;
  bool warm = true;   ///< No launch in it was its kernel's first
  std::string fault;  ///< Why it is not the kernel's time, if it is not

  [[nodiscard]] double per_launch() const { return milliseconds / std::max(launches, 1); }
};

/// The GPU's queue in order, such as "copy -> kernel x2 -> EVENT".
inline std::string draw_queue(const std::vector<Call>& calls) {
  std::vector<std::pair<std::string_view, int>> runs;
  for (const Call& call : calls) {
    std::string_view word;
    if (call.work == cudart::Work::kernel) word = "kernel";
    if (call.work == cudart::Work::copy) word = "copy";
    if (call.work == cudart::Work::memset) word = "memset";
    if (call.work == cudart::Work::record) word = "EVENT";
    if (word.empty() || call.captured) continue;
    if (runs.empty() || runs.back().first != word) runs.emplace_back(word, 0);
    ++runs.back().second;
  }
  constexpr std::size_t most_shown = 12;
  std::string text = "The GPU's queue: ";
  for (std::size_t i = 0; i < std::min(runs.size(), most_shown); ++i) {
    const auto [word, times] = runs[i];
    text += fmt::format("{}{}", i == 0 ? "" : " -> ", word);
    if (times > 1) text += fmt::format(" x{}", times);
  }
  return runs.size() > most_shown ? text + " -> ..." : text;
}

/// A captured launch only adds a node to a graph. The node has an entry each time that it runs.
inline bool runs_kernel(const Call& call) { return call.launch && !call.captured; }

/// Why this call must not stand between the events. Empty if it may.
inline std::string fault_between_events(const Call& call, int n) {
  if (call.captured) return {};
  if (call.launch) {
    const sim::Counters& counters = call.launch->profile.total;
    const std::uint64_t stored = counters.global_stores.bytes / sizeof(float);
    const std::uint64_t loaded = counters.global_loads.bytes / sizeof(float);
    if (std::cmp_greater_equal(std::min(stored, loaded / 2), n)) return {};
    return fmt::format(
        "A launch between the events writes {} of the {} elements, and reads {} of the {} in x "
        "and y. So its time is not that of the whole job.",
        stored, n, loaded, 2 * n);
  }
  if (call.name.ends_with("Synchronize")) {
    return at_call(call, fmt::format("this {} is between the events. The GPU sits idle until the "
                                     "host wakes up, and that is counted as the kernel's time. "
                                     "Wait after the second event has been recorded.",
                                     call.name));
  }
  const bool queues_work = call.work == cudart::Work::copy || call.work == cudart::Work::memset ||
                           call.work == cudart::Work::host_function;
  const bool allocates_or_frees = support::contains(support::lowercase(call.name), "alloc") ||
                                  call.name.starts_with("cudaFree");
  if (!queues_work && !allocates_or_frees) return {};
  return at_call(call, fmt::format("this {} is between the events, so its time is counted as the "
                                   "kernel's. Move it before the first event or after the second.",
                                   call.name));
}

/// The interval that the cudaEventElapsedTime at `reading` measured, for arrays of `n` floats.
inline Interval interval_of(const std::vector<Call>& calls, std::size_t reading, int n) {
  const auto record_of = [&](const void* event) {
    std::size_t i = reading;
    while (i > 0 && (calls[i].work != cudart::Work::record || calls[i].event != event)) --i;
    return i;
  };
  const std::size_t start = record_of(calls[reading].event);
  const std::size_t stop = record_of(calls[reading].end_event);

  Interval interval;
  interval.milliseconds = calls[reading].elapsed_ms;
  std::vector<std::size_t> launches;
  for (std::size_t i = start + 1; i < stop; ++i) {
    if (interval.fault.empty()) interval.fault = fault_between_events(calls[i], n);
    if (!runs_kernel(calls[i])) continue;
    launches.push_back(i);
    interval.warm &= std::any_of(calls.data(), &calls[i], [&](const Call& earlier) {
      return runs_kernel(earlier) && earlier.launch->symbol == calls[i].launch->symbol;
    });
  }
  interval.launches = static_cast<int>(launches.size());

  if (stop < start) {
    interval.fault = at_call(
        calls[reading], "the events are swapped. Give cudaEventElapsedTime the earlier one first.");
  } else if (launches.empty()) {
    interval.fault = at_call(calls[stop],
                             "no kernel is launched between the two events. Record one before the "
                             "launch and the other after it.");
  } else if (const bool follows_start = cudart::waits_for(calls, launches.front(), start);
             !follows_start || !cudart::waits_for(calls, stop, launches.back())) {
    interval.fault = at_call(calls[follows_start ? stop : start],
                             "this event is in another stream than the kernel, so nothing keeps "
                             "the two in order. Record both events in the kernel's stream.");
  }
  return interval;
}

}  // namespace course::grading
