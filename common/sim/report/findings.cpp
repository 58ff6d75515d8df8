#include "sim/report/findings.hpp"

#include <algorithm>

#include "sim/report/draft.hpp"

namespace course::sim {
namespace {

using Entry = MistakeLog::Entry;

template <class Facts>
const Facts* facts_of(const Entry* entry) {
  return std::get_if<Facts>(&entry->example.facts);
}

bool is_note(const Entry* entry) {
  if (const auto* sync = facts_of<BadSync>(entry))
    return sync->why == BadSync::Why::block_ends_without_arrival;
  if (const auto* misuse = facts_of<TextureMisuse>(entry)) return misuse->is_tolerated();
  if (const auto* misuse = facts_of<WarpgroupMisuse>(entry)) return misuse->is_note();
  if (const auto* hazard = facts_of<AsyncHazard>(entry)) return hazard->is_tolerated();
  if (const auto* stuck = facts_of<StuckMbarrier>(entry)) return stuck->is_tolerated();
  if (const auto* copy = facts_of<BadBulkCopy>(entry))
    return copy->why == BadBulkCopy::Why::swizzle_offset;
  const auto* overlap = facts_of<SharedOverlap>(entry);
  return facts_of<NonFinite>(entry) != nullptr || facts_of<RestrictOverlap>(entry) != nullptr ||
         (overlap != nullptr && overlap->why != SharedOverlap::Why::overrun);
}

/// Whether it is an overrun that stays inside its buffer or variable.
bool is_inner_overrun(const Entry* entry) {
  return facts_of<SharedOverlap>(entry) != nullptr || facts_of<PaddingAccess>(entry) != nullptr;
}

Finding words_for(const Entry* entry, const Launch& launch) {
  const Draft draft(entry->example.actor, entry->threads, launch);
  return std::visit([&](const auto& facts) { return put_into_words(draft, facts); },
                    entry->example.facts);
}

bool precedes_in_report(const Entry* a, const Entry* b) {
  const auto key = [](const Entry* entry) {
    const int rank = facts_of<BadSync>(entry) != nullptr ? 0
                     : facts_of<Race>(entry) != nullptr  ? 2
                                                         : 1;
    return std::tuple(rank, nearness(entry->example) == 2, entry->first_seen);
  };
  return key(a) < key(b);
}

bool is_hang(const Entry* entry) {
  if (const auto* misuse = facts_of<WarpgroupMisuse>(entry)) return misuse->is_hang();
  if (facts_of<StuckMbarrier>(entry) != nullptr) return true;
  const auto* sync = facts_of<BadSync>(entry);
  return sync != nullptr && (sync->why == BadSync::Why::endless_wait ||
                             sync->why == BadSync::Why::barrier_never_fills ||
                             sync->why == BadSync::Why::cluster_barrier_never_fills);
}

/// Whether a mistake is to be expected once threads have waited for that mbarrier in vain.
bool follows_from(const StuckMbarrier& stuck, const Entry* mistake) {
  if (const auto* unwritten = facts_of<Unwritten>(mistake))
    return stuck.init_site == no_site &&
           unwritten->place.identity() == stuck.barrier.place.identity();
  return stuck.outcome != StuckMbarrier::Outcome::deadlock &&
         facts_of<ExcessArrival>(mistake) != nullptr;
}

/// Like explains(), where one of the two is about the phases of an mbarrier. Empty for any others.
std::optional<bool> explains_mbarrier(const Entry* cause, const Entry* effect) {
  const bool earlier = precedes_in_report(cause, effect);
  const auto *first = facts_of<StuckMbarrier>(cause), *second = facts_of<StuckMbarrier>(effect);
  if (first != nullptr && second != nullptr) return earlier;
  if (first != nullptr) {
    return is_hang(effect) || follows_from(*first, effect) ||
           (earlier && first->outcome == StuckMbarrier::Outcome::given_up &&
            facts_of<AsyncHazard>(effect) != nullptr);
  }
  if (second != nullptr) {
    return !is_hang(cause) && facts_of<Race>(cause) == nullptr && !follows_from(*second, cause) &&
           (earlier || second->outcome != StuckMbarrier::Outcome::given_up);
  }
  if (facts_of<ExcessArrival>(effect) == nullptr) return std::nullopt;
  // A pipeline that lacks a wait soon gets a phase ahead of itself.
  const auto* hazard = facts_of<AsyncHazard>(cause);
  return hazard != nullptr ? hazard->why != AsyncHazard::Why::unfenced
                           : earlier && facts_of<ExcessArrival>(cause) != nullptr;
}

/// Like explains(), where one of the two is about asynchronous operations. Empty for any others.
std::optional<bool> explains_async(const Entry* cause, const Entry* effect) {
  const bool earlier = precedes_in_report(cause, effect);
  const auto* hazard_cause = facts_of<AsyncHazard>(cause);
  const bool bad_copy = facts_of<BadBulkCopy>(cause) != nullptr;
  if (facts_of<BadBulkCopy>(effect) != nullptr)
    return earlier && (bad_copy || facts_of<Unwritten>(cause) != nullptr);
  if (bad_copy) return earlier && facts_of<BadAccess>(effect) == nullptr;
  if (const std::optional<bool> verdict = explains_mbarrier(cause, effect)) return verdict;
  if (const auto* hazard = facts_of<AsyncHazard>(effect)) {
    if (hazard_cause == nullptr) return facts_of<BadSync>(cause) != nullptr && !is_hang(cause);
    // One missing wait affects each tile of a pipeline, and leaves copies pending at the end.
    const auto lacks_fence = [](const AsyncHazard* of) {
      return of->why == AsyncHazard::Why::unfenced;
    };
    return earlier && lacks_fence(hazard) == lacks_fence(hazard_cause);
  }
  if (const auto* race = facts_of<Race>(effect); race != nullptr && hazard_cause != nullptr) {
    const auto has_line = [&](std::uint32_t site) {
      return site == effect->example.actor.site || site == race->other.site;
    };
    return has_line(cause->example.actor.site) || has_line(hazard_cause->other.site) ||
           race->place.identity() == hazard_cause->place.identity();
  }
  return std::nullopt;
}

/// The same for the mistakes of warpgroups.
std::optional<bool> explains_warpgroup(const Entry* cause, const Entry* effect) {
  const auto *first = facts_of<WarpgroupMisuse>(cause), *second = facts_of<WarpgroupMisuse>(effect);
  if (first != nullptr && second != nullptr)
    return precedes_in_report(cause, effect) && first->explains(*second);
  // Whoever waits for a warp that is stuck at a wgmma or a setmaxnreg is stuck too.
  if (first != nullptr && is_hang(effect)) return true;
  if (second != nullptr && is_hang(cause)) return false;
  return std::nullopt;
}

/// Whether `effect` is the same mistake as `cause`, or is to be expected after it.
bool explains(const Entry* cause, const Entry* effect, const Program& program) {
  if (const std::optional<bool> verdict = explains_warpgroup(cause, effect)) return *verdict;
  if (const std::optional<bool> verdict = explains_async(cause, effect)) return *verdict;
  const bool earlier = precedes_in_report(cause, effect);
  const bool same_line = program.sites[cause->example.actor.site].location ==
                         program.sites[effect->example.actor.site].location;
  const auto* bad_cause = facts_of<BadAccess>(cause);
  const auto* misuse_cause = facts_of<TextureMisuse>(cause);
  if (const auto* misuse = facts_of<TextureMisuse>(effect)) {
    return earlier && misuse_cause != nullptr && misuse_cause->why == misuse->why &&
           misuse_cause->allocation == misuse->allocation;
  }
  const auto* peer_cause = facts_of<PeerMisuse>(cause);
  if (const auto* misuse = facts_of<PeerMisuse>(effect)) {
    if (peer_cause != nullptr) return earlier && peer_cause->why == misuse->why;
    return misuse->why <= PeerMisuse::Why::ended && facts_of<BadSync>(cause) != nullptr &&
           !is_hang(cause);
  }
  if (is_inner_overrun(effect)) {
    // These are judged by the pattern of all accesses, which a bad address or barrier spoils.
    if (!is_inner_overrun(cause))
      return bad_cause != nullptr || facts_of<BadSync>(cause) != nullptr;
    const auto *ours = facts_of<PaddingAccess>(effect), *theirs = facts_of<PaddingAccess>(cause);
    if (ours != nullptr && theirs != nullptr && ours->writes != theirs->writes)
      return theirs->writes;
    return earlier;
  }
  if (const auto* access = facts_of<BadAccess>(effect)) {
    if (bad_cause == nullptr || bad_cause->why != access->why) return false;
    if (!same_line) {
      // One buffer that is too small, or one guard that the same threads lack on several lines.
      const Actor &first = cause->example.actor, &second = effect->example.actor;
      const bool same_threads = first.block == second.block && first.thread == second.thread &&
                                cause->threads == effect->threads;
      return earlier && (same_threads || access->place.identity() == bad_cause->place.identity());
    }
    // Of a line that reads and writes out of bounds, the write does the harm.
    const bool cause_reads = bad_cause->operation == Operation::load,
               effect_reads = access->operation == Operation::load;
    return cause_reads == effect_reads ? earlier : effect_reads;
  }
  if (const auto* race = facts_of<Race>(effect)) {
    if (bad_cause != nullptr) return bad_cause->place.identity() == race->place.identity();
    // The missing cluster.sync() leaves the accesses to that memory unordered too.
    if (peer_cause != nullptr)
      return race->between_peers && peer_cause->place.identity() == race->place.identity();
    // A stale fetch may race too, but no barrier would cure it.
    if (misuse_cause != nullptr) return misuse_cause->allocation == race->place.allocation;
    if (const auto* overlap = facts_of<SharedOverlap>(cause))
      return overlap->place.identity() == race->place.identity();
    const auto* first = facts_of<Race>(cause);
    // A plain flag races as well as hangs, and the cure for the hang covers both.
    const bool reads = std::min(race->kind, race->other_kind) == AccessKind::read;
    if (first == nullptr) return facts_of<BadSync>(cause) != nullptr && (reads || !is_hang(cause));
    // A flag whose scope is too narrow races itself, and so does the data that it guards.
    if (earlier && first->has_narrow_scope() && race->gap != Race::Gap::unknown) return true;
    // One missing barrier affects every shared array, and each line that uses it.
    const auto has_line = [&](std::uint32_t site) {
      return site == cause->example.actor.site || site == first->other.site;
    };
    return earlier && (first->place.identity() == race->place.identity() ||
                       has_line(effect->example.actor.site) || has_line(race->other.site) ||
                       (first->place.space == Space::shared && race->place.space == Space::shared));
  }
  if (const auto* unwritten = facts_of<Unwritten>(effect)) {
    const auto* first = facts_of<Unwritten>(cause);
    if (first == nullptr) return !is_hang(cause);
    return earlier && (same_line || first->place.identity() == unwritten->place.identity());
  }
  if (is_hang(effect) && !is_hang(cause)) return facts_of<Race>(cause) == nullptr;
  return earlier && facts_of<BadSync>(cause) != nullptr && !(is_hang(cause) && !is_hang(effect));
}

}  // namespace

std::vector<Finding> findings_of(const MistakeLog& log, const Launch& launch, Fault fault) {
  std::vector<const Entry*> entries;
  for (const auto& [key, entry] : log.entries()) {
    if (is_note(&entry)) continue;
    // Threads that fail an assertion drop out, and others then miss what they would have done.
    const bool from_dropouts =
        facts_of<BadSync>(&entry) != nullptr || facts_of<Unwritten>(&entry) != nullptr;
    if (fault != Fault::assertion || !from_dropouts) entries.push_back(&entry);
  }
  std::ranges::stable_sort(entries, precedes_in_report);
  std::vector<Finding> findings;
  for (const Entry* entry : entries) {
    if (std::ranges::any_of(entries, [&](const Entry* other) {
          return other != entry && explains(other, entry, *launch.kernel->program);
        }))
      continue;
    findings.push_back(words_for(entry, launch));
  }
  // Three mistakes may explain each other in a ring, and the run must still fail.
  if (findings.empty() && !entries.empty()) findings.push_back(words_for(entries.front(), launch));
  return findings;
}

std::vector<model::Diagnostic> notes_of(const MistakeLog& log, const Launch& launch,
                                        bool has_findings) {
  std::map<std::size_t, const Entry*> first_of_kind;
  for (const auto& [key, entry] : log.entries()) {
    const bool may_be_after_effect = facts_of<NonFinite>(&entry) != nullptr ||
                                     facts_of<TextureMisuse>(&entry) != nullptr ||
                                     facts_of<AsyncHazard>(&entry) != nullptr;
    if (!is_note(&entry) || (has_findings && may_be_after_effect)) continue;
    const Entry*& first = first_of_kind[entry.example.facts.index()];
    if (first == nullptr || entry.first_seen < first->first_seen) first = &entry;
  }
  std::vector<model::Diagnostic> notes;
  for (const auto& [kind, entry] : first_of_kind) notes.push_back(words_for(entry, launch));
  return notes;
}

}  // namespace course::sim
