/// @file
/// A finding while it is being written: what the mistake is, who made it, and what usually cures
/// it.
#pragma once

#include <cstdint>
#include <string>

#include "sim/report/names.hpp"

namespace course::sim {

class Draft {
 public:
  /// `threads` made the mistake in all, and `first` is the one to name.
  Draft(const Actor& first, std::uint64_t threads, const Launch& of_launch);

  [[nodiscard]] const Site& site(std::uint32_t index) const {
    return launch.kernel->program->sites[index];
  }
  /// "a.cu:12", for a site.
  [[nodiscard]] std::string line(std::uint32_t index) const {
    return to_string(site(index).location);
  }
  /// The same, or "tma.cuh:5 (called at a.cu:12)" for a site in an inlined function.
  [[nodiscard]] std::string line_and_caller(std::uint32_t index) const;
  /// "Block 3, thread 232".
  [[nodiscard]] std::string who() const;
  /// " So did 23 threads after it.", or nothing.
  [[nodiscard]] std::string others() const;

  /// Adds a line to those at fault.
  void blame(const Location& location);
  /// Blames a site and its caller, and gives line_and_caller().
  std::string cite(std::uint32_t index);
  /// Adds to the detail.
  void say(const std::string& sentences);
  void say_origin(const Place& place);
  void say_origin(const Allocation& allocation);
  Finding finish(FindingKind kind, std::string message, std::string cure);
  void mark_as_endless_wait() { finding_.is_endless_wait = true; }

  const Actor actor;
  const Launch& launch;

 private:
  Finding finding_;
};

// Each kind of facts has a file in this folder.
Finding put_into_words(Draft draft, const BadAccess& access);
Finding put_into_words(Draft draft, const Race& race);
Finding put_into_words(Draft draft, const Unwritten& value);
Finding put_into_words(Draft draft, const BadSync& sync);
Finding put_into_words(Draft draft, const PeerMisuse& misuse);
Finding put_into_words(Draft draft, const PaddingAccess& access);
Finding put_into_words(Draft draft, const NonFinite& value);
Finding put_into_words(Draft draft, const RestrictOverlap& overlap);
Finding put_into_words(Draft draft, const SharedOverlap& overlap);
Finding put_into_words(Draft draft, const TextureMisuse& misuse);
Finding put_into_words(Draft draft, const WarpgroupMisuse& misuse);
Finding put_into_words(Draft draft, const AsyncHazard& hazard);
Finding put_into_words(Draft draft, const StuckMbarrier& stuck);
Finding put_into_words(Draft draft, const ExcessArrival& arrival);
Finding put_into_words(Draft draft, const BadBulkCopy& copy);

}  // namespace course::sim
