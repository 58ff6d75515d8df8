#include "sim/children/signal_log.hpp"

#include <algorithm>

namespace course::sim {
namespace {

constexpr std::size_t writes_kept_for_warp = 8, reads_kept_for_block = 16;

std::uint64_t key_of(std::uint32_t grid, std::uint32_t block) {
  return std::uint64_t{grid} << 32 | block;
}

/// Whether the signal comes from the same warp later on, or from its block after a barrier.
bool follows(const SignalEvent& signal, const SignalLog::Access& access) {
  return signal.warp == access.warp ? signal.time > access.time : signal.barrier > access.tick;
}

}  // namespace

void SignalLog::note_write(std::uint32_t grid, std::uint32_t block, SignalEvent signal) {
  signal.time = ++time_;
  std::vector<SignalEvent>& writes = writes_[key_of(grid, block)];
  if (std::ranges::count(writes, signal.warp, &SignalEvent::warp) == writes_kept_for_warp)
    writes.erase(std::ranges::find(writes, signal.warp, &SignalEvent::warp));
  writes.push_back(signal);
}

void SignalLog::note_read(std::uint32_t block, Address address) {
  std::vector<SignalEvent>& reads = reads_[block];
  std::erase_if(reads, [&](const SignalEvent& read) { return read.address == address; });
  if (reads.size() == reads_kept_for_block) reads.erase(reads.begin());
  reads.push_back({address, time_});
}

std::span<const SignalEvent> SignalLog::read_by(std::uint32_t block) const {
  const auto found = reads_.find(block);
  if (found == reads_.end()) return {};
  return found->second;
}

std::span<const SignalEvent> SignalLog::written_by_block_of(const Access& access) const {
  const auto found = writes_.find(key_of(access.grid, access.block));
  if (found == writes_.end()) return {};
  return found->second;
}

bool SignalLog::is_released(const Access& access) const {
  return std::ranges::any_of(written_by_block_of(access), [&](const SignalEvent& write) {
    return write.is_fenced && follows(write, access);
  });
}

bool SignalLog::is_announced(const Access& access, std::span<const SignalEvent> reads) const {
  return std::ranges::any_of(written_by_block_of(access), [&](const SignalEvent& write) {
    return follows(write, access) && std::ranges::any_of(reads, [&](const SignalEvent& read) {
             return read.address == write.address && read.time >= write.time;
           });
  });
}

}  // namespace course::sim
