#include "sim/checks/bounds.hpp"

#include "sim/engine/block.hpp"

namespace course::sim {
namespace {

/// A GPU notices a stray access only if it leaves the pages, or the memory, that are in use.
constexpr std::int64_t unnoticed_global = 2 << 20, unnoticed_shared = 48 << 10,
                       unnoticed_local = 4 << 10;

Octet offsets_of(const std::uint32_t* addresses, Address shift) {
  return load_octet(addresses) + static_cast<std::uint32_t>(shift);
}

/// An offset that needs more than 32 bits comes out as all ones.
Octet offsets_of(const std::uint64_t* addresses, Address shift) {
  const auto halves = [&](const std::uint64_t* four) {
    return reinterpret_cast<Octet>(load_quartet(four) + shift);
  };
  const Octet a = halves(addresses), b = halves(addresses + 4);
  // Shuffles within each half of a vector are the cheap ones, so the order is put right last.
  const auto pairs =
      reinterpret_cast<Quartet>(__builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) |
                                (__builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15) != 0));
  return reinterpret_cast<Octet>(__builtin_shufflevector(pairs, pairs, 0, 2, 1, 3));
}

/// Fills the pattern with those of `lanes` whose element is aligned, and lies in `bytes` from
/// `start`.
template <class W>
[[gnu::always_inline]] inline void locate(const W* addresses, Address displacement, Address start,
                                          std::uint32_t bytes, LaneMask lanes, Pattern& pattern) {
  if (bytes < pattern.bytes) return;
  const std::uint32_t last = bytes - pattern.bytes, low = pattern.bytes - 1, skew = -start & low;
  LaneMask inside = 0;
  for_each_octet([&](unsigned lane) {
    const Octet offsets = offsets_of(addresses + lane, displacement - start);
    store_octet(&pattern.offsets[lane], offsets);
    inside |= to_bits((offsets <= last) & ((offsets & low) == skew)) << lane;
  });
  pattern.lanes = lanes & inside;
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

Locator::Locator(Warp& warp, const Instruction& instruction, const Request& request, LaneMask lanes)
    : warp_(warp),
      instruction_(instruction),
      request_(request),
      habit_(warp.worker.habit(instruction)),
      pattern_(habit_.pattern),
      left_(lanes) {}

Address Locator::address(unsigned lane) const {
  return warp_.get(request_.address, lane) + instruction_.offset;
}

bool Locator::find_group() {
  if (warp_.suspects.any()) [[unlikely]] {
    rejected |= warp_.suspects.use(instruction_, request_.address, left_);
    left_ &= ~rejected;
  }
  if (!follows_habit()) {
    while (left_ != 0 && !form_habit(first_lane(left_))) {
    }
  }
  if (left_ == 0) return false;
  left_ &= ~group.lanes();
  Worker& worker = warp_.worker;
  worker.global_bytes += habit_.global_bytes;
  if (worker.is_recording()) worker.record(warp_, instruction_, request_, group);
  return true;
}

bool Locator::follows_habit() {
  // A copy or a library call makes requests of several sorts.
  if (habit_.request != request_) return false;
  if (request_.address.wide)
    return habit_.matches(warp_.block, warp_.read<std::uint64_t>(request_.address),
                          instruction_.offset, left_, group);
  return habit_.matches(warp_.block, warp_.read<std::uint32_t>(request_.address),
                        instruction_.offset, left_, group);
}

bool Locator::form_habit(unsigned lane) {
  habit_.block = nullptr;
  habit_.request = request_;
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
  pattern_.serial = ++warp_.worker.patterns;
  habit_.form(warp_.block, first);
  group = {&pattern_};
  return true;
}

void Locator::gather_global(Address first) {
  if (habit_.buffer == nullptr || first - habit_.buffer->address >= habit_.buffer->bytes) {
    habit_.buffer = warp_.worker.grid.region(first);
    habit_.touched = nullptr;
  }
  Region* region = pattern_.region = habit_.buffer;
  if (region == nullptr || !request_.address.wide) return;
  const Allocation& allocation = *region->place.allocation;
  if (allocation.freed ||
      (allocation.kind == MemoryKind::constant && request_.operation != Operation::load))
    return;
  if (!request_.only_adds) warp_.worker.sums.settle(*region);
  locate(warp_.read<std::uint64_t>(request_.address), instruction_.offset, region->address,
         region->bytes, left_, pattern_);
}

void Locator::gather_shared(Address first) {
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

void Locator::gather_local(Address first) {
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

void Locator::reject(unsigned lane, Space space) {
  using enum BadAccess::Why;
  left_ &= ~lane_bit(lane);
  rejected |= lane_bit(lane);
  const Address at = address(lane);
  BadAccess bad{
      .why = stray, .operation = request_.operation, .address = at, .bytes = request_.bytes};
  std::int64_t unnoticed = 0;
  if (space == Space::global) {
    if (Allocation* allocation = warp_.worker.grid.memory.nearest(at)) {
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
  warp_.report(instruction_, lane, bad);
  warp_.worker.count_stray(warp_, lane, bad);
  if (fault != Fault::none) throw Abort{fault};
}

}  // namespace course::sim
