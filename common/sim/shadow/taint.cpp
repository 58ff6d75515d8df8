#include "sim/shadow/taint.hpp"

#include <algorithm>

namespace course::sim {

void TaintSources::clear() {
  if (sources_.empty()) return;
  sources_.clear();
  latest_.clear();
  in_memory.clear();
}

TaintLabel TaintSources::add(const TaintSource& source) {
  // Once there are this many sources, a site's latest one stands in for any new one at that site.
  constexpr std::size_t plenty = 1 << 13;
  const auto* unwritten = std::get_if<Unwritten>(&source.mistake.facts);
  const bool in_register = unwritten != nullptr && unwritten->in_register;
  const std::uint64_t kind =
      source.mistake.facts.index() * 4 + in_register * 2 + source.may_be_padding;
  const auto [latest, added] = latest_.try_emplace(kind << 32 | source.mistake.actor.site);
  if (added || sources_.size() < plenty) {
    latest->second = sources_.size();
    sources_.push_back(source);
  }
  return TaintLabel{.source = latest->second};
}

TaintLabel TaintSources::add_unset_register() {
  return add({{{.site = no_site}, Unwritten{.in_register = true}}, true});
}

void TaintSources::move_stacks(std::span<const ByteState> from, std::size_t old_stride,
                               const ByteState* to, std::size_t new_stride) {
  for (std::size_t at = 0; at < from.size() && !in_memory.empty(); ++at) {
    if (from[at] != ByteState::tainted) continue;
    if (const auto label = in_memory.extract(&from[at]))
      in_memory[to + at / old_stride * new_stride + at % old_stride] = label.mapped();
  }
}

void RegisterTaint::mark(Slot slot, LaneMask lanes, TaintLabel label) {
  if (lanes == 0) return;
  labels_.resize(lanes_.size());
  if (lanes_[index(slot)] == 0) ++slots_;
  lanes_[index(slot)] |= lanes;
  for_each_lane(lanes, [&](unsigned lane) { labels_[index(slot)][lane] = label; });
}

void RegisterTaint::clear(Slot slot, LaneMask lanes) {
  LaneMask& tainted = lanes_[index(slot)];
  if (tainted != 0 && (tainted &= ~lanes) == 0) --slots_;
}

void RegisterTaint::clear_results(const Instruction& instruction, LaneMask lanes) {
  for (unsigned result = 0; result < instruction.results; ++result)
    clear(instruction.result(result), lanes);
}

void RegisterTaint::clear_all() {
  if (any()) std::ranges::fill(lanes_, 0);
  slots_ = 0;
}

}  // namespace course::sim
