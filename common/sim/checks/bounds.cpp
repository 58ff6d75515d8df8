#include "sim/checks/bounds.hpp"

#include <utility>

#include "sim/checks/peers.hpp"
#include "sim/checks/slow_twins.hpp"
#include "sim/checks/taint_propagation.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

U32x8 offsets_of(const std::uint32_t* addresses, Address shift) {
  return load_u32x8(addresses) + static_cast<std::uint32_t>(shift);
}

/// Narrows eight 64-bit addresses to offsets. One that needs more than 32 bits becomes all ones.
U32x8 offsets_of(const std::uint64_t* addresses, Address shift) {
  const auto halves = [&](const std::uint64_t* four) {
    return reinterpret_cast<U32x8>(load_u64x4(four) + shift);
  };
  const U32x8 a = halves(addresses), b = halves(addresses + 4);
  // Shuffles within each half of a vector are the cheap ones, so the order is put right last.
  const auto pairs =
      reinterpret_cast<U64x4>(__builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) |
                              (__builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15) != 0));
  return reinterpret_cast<U32x8>(__builtin_shufflevector(pairs, pairs, 0, 2, 1, 3));
}

/// Fills the pattern with those of `lanes` whose element is aligned, and lies in `bytes` from
/// `start`.
template <class W>
[[gnu::always_inline]] inline void locate(const W* addresses, Address displacement, Address start,
                                          std::uint32_t bytes, LaneMask lanes,
                                          AccessPattern& pattern) {
  if (bytes < pattern.bytes) return;
  const std::uint32_t last = bytes - pattern.bytes, low = pattern.bytes - 1, skew = -start & low;
  LaneMask inside = 0;
  for_each_vector([&](unsigned lane) {
    const U32x8 offsets = offsets_of(addresses + lane, displacement - start);
    store_u32x8(&pattern.offsets[lane], offsets);
    inside |= move_mask((offsets <= last) & ((offsets & low) == skew)) << lane;
  });
  pattern.lanes = lanes & inside;
}

/// The buffer that a bad global address was meant for. That is the nearest one, unless the address
/// is just what a 32-bit index gives that has wrapped round.
Allocation* intended_buffer(const Memory& memory, Address address, std::uint32_t bytes) {
  Allocation* nearest = memory.nearest(address);
  const auto is_close = [](const Allocation* buffer, Address to) {
    return buffer != nullptr &&
           to - buffer->address + unnoticed_global < buffer->bytes + 2 * unnoticed_global;
  };
  if (is_close(nearest, address)) return nearest;
  for (const Address element : {Address{bytes}, Address{1}}) {
    const Address wrap = element << 32;
    if (Allocation* large = memory.find(address + wrap);
        large != nullptr && large->bytes > wrap / 2)
      return large;
    Allocation* before = memory.nearest(address - wrap);
    if (is_close(before, address - wrap) && address - wrap < before->address) return before;
  }
  return nearest;
}

/// The variable that a local address was derived from, within its frame.
FrameRange local_object(Warp& warp, unsigned lane, Address address) {
  const FrameRange object = warp.program.local_objects[local_address::object(address)];
  if (object.bytes != FrameRange::varies) return object;
  for (const FrameRange room : warp.stacks.allocations(lane)) {
    if (room.offset == local_address::frame(address)) return {0, room.bytes};
  }
  return {};
}

}  // namespace

AddressResolver::AddressResolver(Warp& warp, const Instruction& instruction, const Request& request,
                                 LaneMask lanes)
    : warp_(warp),
      instruction_(instruction),
      request_(request),
      cached_(warp.core.pattern_cache.entry(instruction)),
      pattern_(cached_.pattern),
      left_(lanes) {}

Address AddressResolver::address(unsigned lane) const {
  return warp_.get(request_.address, lane) + instruction_.offset;
}

bool AddressResolver::find_group() {
  if (warp_.taint.any()) [[unlikely]] {
    rejected |= check_taint(warp_, instruction_, request_.address, left_);
    left_ &= ~rejected;
  }
  if (!hits_cache()) {
    while (left_ != 0 && !fill_cache(first_lane(left_))) {
    }
  }
  if (left_ == 0) return false;
  if constexpr (verifies_fast_paths) verify_resolved(warp_, instruction_, request_, group);
  left_ &= ~group.lanes();
  Core& core = warp_.core;
  core.global_bytes += cached_.global_bytes;
  if (core.observers.want_accesses() && request_.space != Space::param)
    core.observers.access(warp_, instruction_, request_, group);
  return true;
}

bool AddressResolver::hits_cache() {
  // One entry can see different requests, since a copy or a library call makes several.
  if (cached_.request != request_) return false;
  if (request_.address.wide)
    return cached_.matches(warp_.block, warp_.read<std::uint64_t>(request_.address),
                           instruction_.offset, left_, group);
  return cached_.matches(warp_.block, warp_.read<std::uint32_t>(request_.address),
                         instruction_.offset, left_, group);
}

bool AddressResolver::fill_cache(unsigned lane) {
  cached_.block = nullptr;
  cached_.request = request_;
  pattern_.lanes = 0;
  pattern_.bytes = request_.bytes;
  const Address first = address(lane);
  const Space space = request_.space == Space::generic ? space_of(first) : request_.space;
  if (space == Space::global) {
    gather_global(first);
  } else if (space == Space::shared) {
    gather_shared(first);
  } else {
    gather_local(first);
  }
  if ((pattern_.lanes & lane_bit(lane)) == 0) {
    reject(lane, space);
    return false;
  }
  pattern_.analyze();
  pattern_.serial = warp_.core.pattern_cache.next_serial();
  cached_.fill(warp_.block, first);
  group = {&pattern_};
  if (const auto& owner = pattern_.region->place.rank; owner && *owner != warp_.block.rank) {
    cached_.block = nullptr;  // A hit would skip this check.
    check_peer_access(warp_, instruction_, group, request_.operation,
                      request_.is_signal || request_.operation == Operation::atomic);
  }
  return true;
}

void AddressResolver::gather_global(Address first) {
  if (cached_.buffer == nullptr || first - cached_.buffer->address >= cached_.buffer->bytes) {
    cached_.buffer = warp_.core.grid.region(first);
  }
  Region* region = pattern_.region = cached_.buffer;
  if (region == nullptr || !request_.address.wide) return;
  const Allocation& allocation = *region->place.allocation;
  if (allocation.freed ||
      (allocation.kind == MemoryKind::constant && request_.operation != Operation::load))
    return;
  if (const std::atomic_ref was_written(region->was_written);
      request_.operation != Operation::load && !was_written.load(std::memory_order_relaxed))
    was_written.store(true, std::memory_order_relaxed);
  if (!request_.only_adds) warp_.core.sums.flush(*region);
  locate(warp_.read<std::uint64_t>(request_.address), instruction_.offset, region->address,
         region->bytes, left_, pattern_);
}

void AddressResolver::gather_shared(Address first) {
  const Region* region = pattern_.region = warp_.block.shared(first);
  if (region == nullptr) return;
  if (request_.address.wide) {
    locate(warp_.read<std::uint64_t>(request_.address), instruction_.offset,
           region->address + (first >> 32 << 32), region->bytes, left_, pattern_);
  } else {
    locate(warp_.read<std::uint32_t>(request_.address), instruction_.offset, region->address,
           region->bytes, left_, pattern_);
  }
}

void AddressResolver::gather_local(Address first) {
  const std::vector<FrameRange>& objects = warp_.program.local_objects;
  if (space_of(first) != Space::local || local_address::object(first) >= objects.size()) return;
  const FrameRange object = local_object(warp_, first_lane(left_), first);
  const std::uint32_t start = local_address::frame(first) + object.offset;
  if (start + object.bytes > warp_.stacks.stride()) return;
  const bool varies = objects[local_address::object(first)].bytes == FrameRange::varies;
  locate(warp_.read<std::uint64_t>(request_.address), instruction_.offset,
         first - local_address::offset(first) + start, object.bytes,
         varies ? lane_bit(first_lane(left_)) : left_, pattern_);
  for (unsigned lane = 0; lane < warp_size; ++lane)
    pattern_.offsets[lane] += lane * warp_.stacks.stride() + start;
  pattern_.region = &warp_.stacks.region();
}

void AddressResolver::reject(unsigned lane, Space space) {
  using enum BadAccess::Why;
  left_ &= ~lane_bit(lane);
  rejected |= lane_bit(lane);
  const Address at = address(lane);
  BadAccess bad{
      .why = stray, .operation = request_.operation, .address = at, .bytes = request_.bytes};
  std::int64_t unnoticed = 0;
  if (space == Space::global) {
    if (Allocation* allocation = intended_buffer(warp_.core.grid.memory, at, request_.bytes)) {
      bad.why = allocation->freed && allocation->contains(at, 1) ? freed : outside;
      bad.place = {Space::global, allocation, nullptr, allocation->bytes};
      bad.offset = static_cast<std::int64_t>(at - allocation->address);
      unnoticed = unnoticed_global;
    }
  } else if (space == Space::shared) {
    bad.why = outside;
    bad.place.space = Space::shared;
    if (const Region* variable = warp_.block.shared(at)) {
      bad.place = variable->place;
      bad.offset = static_cast<std::int32_t>(at - variable->address);
      unnoticed = unnoticed_shared;
    } else {
      check_rank(warp_, instruction_, lane, at, request_.operation);
    }
  } else {
    bad.why = outside;
    bad.place.space = Space::local;
    if (space_of(at) == Space::local &&
        local_address::object(at) < warp_.program.local_objects.size()) {
      const FrameRange object = local_object(warp_, lane, at);
      bad.place.bytes = object.bytes;
      bad.offset = local_address::offset(at) - local_address::frame(at) - object.offset;
      unnoticed = unnoticed_local;
    }
  }

  const auto size = static_cast<std::int64_t>(bad.place.bytes);
  Fault fault = bad.offset >= -unnoticed && bad.offset < size + unnoticed ? Fault::none
                                                                          : Fault::illegal_address;
  if (bad.why == outside && fault == Fault::none && at % request_.bytes != 0) {
    bad.why = misaligned;
    fault = Fault::misaligned_address;
  } else if (bad.why == outside && bad.place.allocation != nullptr &&
             bad.place.allocation->contains(at, request_.bytes)) {
    bad.why = constant;
    fault = Fault::illegal_address;
  }
  // Unlike its own block's shared memory, a peer's faults just past its end.
  if (bad.why == outside && bad.place.rank.value_or(warp_.block.rank) != warp_.block.rank) {
    const std::int64_t in_block = bad.place.variable->offset + bad.offset;
    if (std::cmp_greater_equal(in_block, align_up(warp_.core.grid.shared_bytes(), 128)))
      fault = Fault::trap;
  }
  warp_.report(instruction_, lane, bad);
  warp_.core.observers.bad_access(warp_, lane, bad);
  if (fault != Fault::none) throw Abort{fault};
}

}  // namespace course::sim
