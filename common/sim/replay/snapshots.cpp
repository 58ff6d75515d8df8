#include "sim/replay/snapshots.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "sim/program/verify.hpp"

namespace course::sim {
namespace {

// The bytes come last, since reading a page of managed memory would make it count as written.
bool equals_source(const BufferCopy& copy) {
  const Allocation& buffer = copy.source;
  return !buffer.freed && buffer.rows == copy.rows && buffer.written.equals(copy.written) &&
         std::memcmp(buffer.data, copy.bytes.data(), buffer.bytes) == 0;
}

}  // namespace

BufferCopy::BufferCopy(Allocation& buffer)
    : source(buffer), bytes(buffer.data, buffer.data + buffer.bytes), rows(buffer.rows) {
  written.assign(buffer.written);
}

Snapshot Snapshots::take(Allocation& buffer) {
  constexpr std::size_t most_compared = 4;
  for (const auto& earlier :
       taken_[&buffer] | std::views::reverse | std::views::take(most_compared)) {
    if (Snapshot snapshot = earlier.lock(); is_current(snapshot)) return snapshot;
  }
  const auto release = [this](const BufferCopy* copy) {
    const std::unique_ptr<const BufferCopy> owned(copy);
    bytes_in_use_ -= copy->bytes.size();
    auto& others = taken_[&copy->source];
    std::erase_if(others, [](const auto& other) { return other.expired(); });
    if (others.empty()) taken_.erase(&copy->source);
  };
  Snapshot snapshot(new BufferCopy(buffer), release);
  bytes_in_use_ += buffer.bytes;
  taken_[&buffer].push_back(snapshot);
  remember(snapshot);
  return snapshot;
}

bool Snapshots::is_current(const Snapshot& snapshot) {
  const auto known = known_.find(&snapshot->source);
  if (known != known_.end() && known->second.lock() == snapshot) {
    if constexpr (verifies_fast_paths)
      verify(equals_source(*snapshot), "nothing has changed the buffer since it was compared");
    return true;
  }
  if (!equals_source(*snapshot)) return false;
  remember(snapshot);
  return true;
}

void Snapshots::restore(const Snapshot& snapshot) {
  std::ranges::copy(snapshot->bytes, snapshot->source.data);
  snapshot->source.written.assign(snapshot->written);
  remember(snapshot);
}

// Host code can write an adopted buffer at any time.
void Snapshots::remember(const Snapshot& snapshot) {
  if (!snapshot->source.adopted) known_[&snapshot->source] = snapshot;
}

}  // namespace course::sim
