#include "sim/replay/launch_cache.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace course::sim {
namespace {

constexpr std::size_t most_keys = 4096, most_recordings_of_a_key = 4;
constexpr unsigned most_misses = 8;
constexpr std::size_t bytes_always_allowed = std::size_t{32} << 20,
                      most_bytes = std::size_t{1} << 30;

// These rough costs only decide which launches are recorded, and never change a result.
constexpr double comparing_ns_per_byte = 0.125, copying_ns_per_byte = 0.5;
constexpr double snapshot_ns = 1000, asking_about_host_ns = 30'000;
/// The part of the time that simulating takes, or that a replay saves, which may go to recordings.
constexpr double share_of_simulation = 1.0 / 10, share_of_saving = 1.0 / 2;

std::size_t bytes_of(const LaunchResult& result) {
  std::size_t bytes = sizeof result + result.output.size() +
                      result.footprint.size() * sizeof(FootprintRange) +
                      result.footprint_locations.size() * sizeof(Location);
  if (result.profile) {
    bytes += result.profile->lines.size() * sizeof(LineProfile) +
             result.profile->touches.size() * sizeof(Touch);
  }
  return bytes;
}

bool may_be_replayed(const Launch& launch) {
  return launch.kernel->is_pure && launch.observers.empty() && !launch.sampling &&
         !launch.stragglers;
}

/// Whether all of a buffer can be read and rewritten without a trace.
bool can_be_copied(const AccessedBuffer& accessed) {
  using enum MemoryKind;
  const Allocation& buffer = *accessed.allocation;
  if (buffer.freed) return false;
  // A page of managed memory counts as written once anything has touched it.
  if (buffer.kind == managed) return buffer.written.complete();
  return buffer.kind == device || buffer.kind == variable || buffer.kind == constant ||
         buffer.kind == pinned || buffer.kind == array;
}

Location line_of(const Launch& launch) {
  return launch.launched_at ? launch.launched_at() : Location{};
}

}  // namespace

LaunchResult LaunchCache::run(Launch launch, const Simulator& simulator) {
  bool interrupted = false;
  if (!may_be_replayed(launch)) {
    forget_contents();
    LaunchResult result = simulate(launch, simulator, interrupted);
    forget_contents();
    return result;
  }
  if (memory_.layout_changes() != seen_layout_changes_) ++layout_;
  seen_layout_changes_ = memory_.layout_changes();

  LaunchKey key(launch);
  std::optional<Recording> recording;
  if (const auto known = histories_.find(key); known != histories_.end()) {
    if (auto replayed = try_replay(known->second, launch)) return std::move(*replayed);
    recording = begin_recording(known->second);
  }
  const auto start = std::chrono::steady_clock::now();
  LaunchResult result = simulate(launch, simulator, interrupted);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  if (interrupted || result.fault != Fault::none) return result;
  seen_layout_changes_ = memory_.layout_changes();

  History& history = histories_[std::move(key)];
  history.last_use = ++launches_;
  history.simulation_ns = time.count();
  credit_ns_ += share_of_simulation * history.simulation_ns;
  history.buffers = result.buffers;
  // Those that are freed by now are the launch's temporaries, or the subject of a finding.
  std::erase_if(history.buffers, [](const AccessedBuffer& each) { return each.allocation->freed; });
  std::ranges::stable_partition(history.buffers, &AccessedBuffer::written);
  if (recording) finish_recording(history, std::move(*recording), launch, result);
  evict();
  return result;
}

// While a launch makes way for the host, other launches may go through this cache.
LaunchResult LaunchCache::simulate(Launch& launch, const Simulator& simulator, bool& interrupted) {
  if (launch.on_polling) {
    launch.on_polling = [this, &interrupted, yield = std::move(launch.on_polling)](bool stuck) {
      forget_contents();
      const bool has_yielded = yield(stuck);
      forget_contents();
      interrupted = interrupted || has_yielded;
      return has_yielded;
    };
  }
  LaunchResult result = simulator(launch, memory_);
  for (const AccessedBuffer& buffer : result.buffers) {
    if (buffer.written) snapshots_.forget(*buffer.allocation);
  }
  return result;
}

std::optional<LaunchResult> LaunchCache::try_replay(History& history, const Launch& launch) {
  for (Recording& recording : history.recordings) {
    if (!applies(recording, launch)) {
      ++recording.misses;
      continue;
    }
    for (const Snapshot& snapshot : recording.after) snapshots_.restore(snapshot);
    recording.misses = history.wasted_recordings = history.launches_to_skip = 0;
    history.last_use = ++launches_;
    credit_ns_ += share_of_saving * history.simulation_ns;
    ++replays_;
    return recording.result;
  }
  drop_recordings(history, [](const Recording& each) { return each.misses >= most_misses; });
  return std::nullopt;
}

bool LaunchCache::applies(const Recording& recording, const Launch& launch) {
  if (recording.line_and_layout && recording.line_and_layout != std::pair(line_of(launch), layout_))
    return false;
  const auto is_on_host = [](const Snapshot& snapshot) { return snapshot->source.adopted; };
  if (std::ranges::any_of(recording.before, is_on_host) && !host_is_idle()) return false;
  return std::ranges::all_of(
      recording.before, [&](const Snapshot& snapshot) { return snapshots_.is_current(snapshot); });
}

std::optional<LaunchCache::Recording> LaunchCache::begin_recording(History& history) {
  if (history.launches_to_skip > 0) {
    --history.launches_to_skip;
    return std::nullopt;
  }
  if (!std::ranges::all_of(history.buffers, can_be_copied)) return std::nullopt;
  std::size_t bytes = 0;
  bool uses_host_memory = false;
  for (const AccessedBuffer& buffer : history.buffers) {
    bytes += buffer.allocation->bytes * (buffer.written ? 2 : 1);
    uses_host_memory = uses_host_memory || buffer.allocation->adopted;
  }
  const double fixed_ns = snapshot_ns * static_cast<double>(history.buffers.size()) +
                          (uses_host_memory ? asking_about_host_ns : 0);
  const double replay_ns = fixed_ns + comparing_ns_per_byte * static_cast<double>(bytes);
  const double recording_ns = fixed_ns + copying_ns_per_byte * static_cast<double>(bytes);
  if (bytes > most_bytes || 2 * replay_ns > history.simulation_ns || recording_ns > credit_ns_ ||
      (uses_host_memory && !host_is_idle()))
    return std::nullopt;

  credit_ns_ -= recording_ns;
  largest_recording_ = std::max(largest_recording_, bytes);
  // A launch whose inputs change each time is recorded ever more rarely.
  history.launches_to_skip = (std::uint64_t{1} << std::min(history.wasted_recordings++, 32U)) - 1;
  Recording recording;
  for (const AccessedBuffer& buffer : history.buffers)
    recording.before.push_back(snapshots_.take(*buffer.allocation));
  return recording;
}

void LaunchCache::finish_recording(History& history, Recording recording, const Launch& launch,
                                   const LaunchResult& result) {
  std::map<const Allocation*, Snapshot> taken;
  for (Snapshot& snapshot : std::exchange(recording.before, {}))
    taken.emplace(&snapshot->source, std::move(snapshot));
  for (const AccessedBuffer& buffer : history.buffers) {
    const auto before = taken.find(buffer.allocation);
    if (before == taken.end()) return;  // The last launch with this key did not access it.
    recording.before.push_back(before->second);
    if (!buffer.written) continue;
    Snapshot after = snapshots_.take(*buffer.allocation);
    if (after != before->second) recording.after.push_back(std::move(after));
  }
  recording.result = result;
  // Each launch has temporaries of its own, so no other launch can conflict with it there.
  std::erase_if(recording.result.footprint,
                [](const FootprintRange& range) { return range.allocation->freed; });
  if (!result.findings.empty() || !result.notes.empty())
    recording.line_and_layout = {line_of(launch), layout_};

  if (history.recordings.size() == most_recordings_of_a_key) {
    const Recording* least_useful =
        &*std::ranges::max_element(history.recordings, {}, &Recording::misses);
    drop_recordings(history, [&](const Recording& each) { return &each == least_useful; });
  }
  result_bytes_ += bytes_of(recording.result);
  history.recordings.push_back(std::move(recording));
}

template <class Condition>
void LaunchCache::drop_recordings(History& history, Condition condition) {
  for (const Recording& recording : history.recordings) {
    if (condition(recording)) result_bytes_ -= bytes_of(recording.result);
  }
  std::erase_if(history.recordings, condition);
}

void LaunchCache::evict() {
  const std::size_t allowed = std::min(most_bytes, bytes_always_allowed + 2 * largest_recording_);
  if (bytes_in_use() <= allowed && histories_.size() <= most_keys) return;

  std::map<std::uint64_t, decltype(histories_)::iterator> by_last_use;
  for (auto entry = histories_.begin(); entry != histories_.end(); ++entry)
    by_last_use.emplace(entry->second.last_use, entry);
  // Half of the keys go at once, so that a program with ever new ones seldom comes here.
  const std::size_t keys_to_keep = histories_.size() > most_keys ? most_keys / 2 : most_keys;
  for (const auto& [last_use, entry] : by_last_use) {
    const bool has_too_many_keys = histories_.size() > keys_to_keep;
    if (!has_too_many_keys && bytes_in_use() <= allowed) return;
    drop_recordings(entry->second, [](const Recording&) { return true; });
    if (has_too_many_keys) histories_.erase(entry);
  }
}

}  // namespace course::sim
