#include "sim/shadow/summary.hpp"

namespace course::sim {

unsigned Palette::number_of(Record access) {
  constexpr std::uint32_t taken = 1U << 31;
  const std::uint32_t wanted = taken | (access.bits & Record::access_bits);
  for (unsigned number = 1; number < accesses_.size(); ++number) {
    std::uint32_t held = accesses_[number].load(std::memory_order_relaxed);
    if (held == 0 && accesses_[number].compare_exchange_strong(held, wanted)) return number;
    if (held == wanted) return number;
  }
  return 0;
}

bool Palette::add(Summary& summary, Record access, std::uint64_t block) {
  const unsigned tag = Summary::tag_of(block);
  bool stands_for_both = true;
  if (summary.access != 0) {
    const AccessKind held = access_of(summary).kind();
    if (held == access.kind() && !is_write(held)) {
      if (summary.block_tag != tag) summary.block_tag = Summary::several_blocks;
      return true;
    }
    const unsigned old_conflicts = conflicts_of(held), conflicts = conflicts_of(access.kind());
    // If two blocks conflict here, that has been dealt with already.
    const bool conflict = (conflicts & bit_of(held)) != 0;
    stands_for_both = summary.block_tag == tag || conflict;
    if ((conflicts & old_conflicts) != old_conflicts)
      return stands_for_both && (conflicts & old_conflicts) == conflicts;
  }
  const unsigned number = number_of(access);
  if (number == 0) return false;
  summary.access = number;
  summary.block_tag = tag;
  return stands_for_both;
}

}  // namespace course::sim
