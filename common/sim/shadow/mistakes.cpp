#include "sim/shadow/mistakes.hpp"

#include <algorithm>

namespace course::sim {
namespace {

MistakeLog::Key key_of(const Mistake& mistake) {
  const std::uint32_t site = mistake.actor.site;
  const std::size_t type = mistake.facts.index();
  if (const auto* access = std::get_if<BadAccess>(&mistake.facts)) {
    return {type, static_cast<unsigned>(access->why) * 4 + static_cast<unsigned>(access->operation),
            site, 0};
  }
  if (const auto* race = std::get_if<Race>(&mistake.facts)) {
    return {type, 0, std::min(site, race->other.site), std::max(site, race->other.site)};
  }
  if (const auto* misuse = std::get_if<TextureMisuse>(&mistake.facts))
    return {type, static_cast<unsigned>(misuse->why), site, 0};
  if (const auto* misuse = std::get_if<WarpgroupMisuse>(&mistake.facts))
    return {type, static_cast<unsigned>(misuse->why), site, 0};
  if (const auto* hazard = std::get_if<AsyncHazard>(&mistake.facts))
    return {type, static_cast<unsigned>(hazard->why), site, hazard->other.site};
  if (const auto* stuck = std::get_if<StuckMbarrier>(&mistake.facts))
    return {type, static_cast<unsigned>(stuck->outcome), site, stuck->is_tolerated()};
  if (const auto* copy = std::get_if<BadBulkCopy>(&mistake.facts))
    return {type, static_cast<unsigned>(copy->why), site, 0};
  if (const auto* misuse = std::get_if<PeerMisuse>(&mistake.facts))
    return {type, static_cast<unsigned>(misuse->why), site, 0};
  const auto* sync = std::get_if<BadSync>(&mistake.facts);
  return {type, sync != nullptr ? static_cast<unsigned>(sync->why) : 0, site, 0};
}

bool is_better_example(const Mistake& a, const Mistake& b) {
  return std::tuple(nearness(a), a.actor.block, a.actor.thread) <
         std::tuple(nearness(b), b.actor.block, b.actor.thread);
}

}  // namespace

int nearness(const Mistake& mistake) {
  const auto* race = std::get_if<Race>(&mistake.facts);
  if (race == nullptr || race->other.block != mistake.actor.block) return 0;
  return race->other.thread / warp_size != mistake.actor.thread / warp_size ? 1 : 2;
}

void MistakeLog::add(const Mistake& mistake) {
  Entry& entry = entries_[key_of(mistake)];
  const Actor& actor = mistake.actor;
  if (entry.threads == 0 || is_better_example(mistake, entry.example)) entry.example = mistake;
  if (actor.block < entry.first_seen.first) entry.first_seen = {actor.block, ++clock_};
  auto counted = entry.counted[actor.block][actor.thread];
  if (!counted) ++entry.threads;
  counted = true;
}

void MistakeLog::forget_block(std::uint64_t block) {
  for (auto& [key, entry] : entries_) entry.counted.erase(block);
}

void MistakeLog::merge(const MistakeLog& other) {
  limits_.insert(other.limits_.begin(), other.limits_.end());
  for (const auto& [key, theirs] : other.entries_) {
    Entry& ours = entries_[key];
    if (ours.threads == 0 || is_better_example(theirs.example, ours.example))
      ours.example = theirs.example;
    ours.first_seen = std::min(ours.first_seen, theirs.first_seen);
    ours.threads += theirs.threads;
  }
}

}  // namespace course::sim
