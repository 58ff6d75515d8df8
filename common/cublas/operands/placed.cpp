#include "cublas/operands/placed.hpp"

#include <algorithm>
#include <cstdlib>

namespace course::cublas {
namespace {

using device::AddressRange;

AddressRange span_of(const Placed& placed) {
  const auto [lowest, highest] = std::ranges::minmax(placed.listed, {}, &Placed::Member::address);
  const sim::Address last = placed.member(placed.operand.count - 1).address;
  return {std::min(lowest.address, last),
          std::max(highest.address, last) + placed.operand.member_bytes()};
}

std::vector<AddressRange> sorted_ranges(const Placed& placed) {
  std::vector<AddressRange> ranges;
  placed.for_each_range([&](Index, AddressRange range) { ranges.push_back(range); });
  std::ranges::sort(ranges);
  return ranges;
}

}  // namespace

Placed::Member Placed::member(Index index) const {
  if (operand.is_listed) return listed[index];
  return {listed[0].buffer,
          listed[0].address + index * operand.stride * element_bytes(operand.type)};
}

Batch Placed::batch() const {
  Batch batch{operand.view(listed[0].data())};
  if (operand.count > 1) batch.stride_bytes = operand.stride * element_bytes(operand.type);
  if (operand.is_listed) {
    for (const Member& each : listed) batch.listed.push_back(each.data());
  }
  return batch;
}

void Placed::for_each_range(const std::function<void(Index, AddressRange)>& visit) const {
  const Index size = element_bytes(operand.type);
  const bool is_solid = operand.ld <= operand.run_length || operand.runs == 1;
  const Index bytes = is_solid ? operand.member_bytes() : operand.run_length * size;
  const Index members = operand.is_listed || operand.stride != 0 ? operand.count : 1;
  for (Index index = 0; index < members; ++index) {
    const sim::Address start = member(index).address;
    for (Index run = 0; run < (is_solid ? 1 : operand.runs); ++run) {
      const sim::Address begin = start + run * operand.ld * size;
      visit(index, {begin, begin + bytes});
    }
  }
}

std::optional<sim::Address> shared_address(const Placed& one, const Placed& other) {
  const AddressRange one_span = span_of(one), other_span = span_of(other);
  if (one_span.end <= other_span.begin || other_span.end <= one_span.begin) return std::nullopt;
  // Blocks of one larger matrix interleave without sharing a byte.
  const std::vector<AddressRange> ones = sorted_ranges(one), others = sorted_ranges(other);
  for (auto a = ones.begin(), b = others.begin(); a != ones.end() && b != others.end();) {
    if (a->begin < b->end && b->begin < a->end) return std::max(a->begin, b->begin);
    ++(a->end <= b->begin ? a : b);
  }
  return std::nullopt;
}

std::optional<sim::Address> repeated_address(const Placed& placed) {
  const Operand& operand = placed.operand;
  const sim::Address first = placed.listed[0].address;
  if (operand.runs > 1 && operand.ld < operand.run_length) return first;
  if (operand.count == 1) return std::nullopt;
  if (!operand.is_listed) {
    if (operand.stride == 0) return first;
    if (std::abs(operand.stride) * element_bytes(operand.type) >= operand.member_bytes()) return {};
  }
  const std::vector<AddressRange> ranges = sorted_ranges(placed);
  const auto clash = std::ranges::adjacent_find(
      ranges, [](AddressRange a, AddressRange b) { return b.begin < a.end; });
  return clash == ranges.end() ? std::nullopt : std::optional(std::next(clash)->begin);
}

}  // namespace course::cublas
