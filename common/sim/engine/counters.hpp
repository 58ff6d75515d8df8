/// @file
/// Counts what each line of a launch does.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/group.hpp"
#include "sim/profile.hpp"

namespace course::sim {

/// The counts of one core.
class Profiler {
 public:
  Profiler(const Program& program, std::size_t max_touches)
      : program_(program),
        lines_(program.sites.size()),
        costs_(program.habits),
        max_touches_(max_touches) {}

  /// `active` lanes reached the instruction, and `lanes` passed its guard.
  void instruction(std::uint32_t site, const Instruction& instruction, LaneMask active,
                   LaneMask lanes);
  void request(std::uint32_t site, const Instruction& instruction, Operation operation,
               Group group);

  [[nodiscard]] bool wants_touches() const { return touches_.size() < max_touches_; }
  void touch(const Touch& touch);

  void add_to(Profile& profile) const;

 private:
  /// What a pattern cost when it was last met, this far into a sector or a bank.
  struct Cost {
    std::uint64_t serial = 0;
    std::uint32_t phase = 0;
    Traffic traffic;
  };

  const Traffic& traffic_of(const Instruction& instruction, Operation operation, Group group);

  const Program& program_;
  std::vector<LineProfile> lines_;  ///< By site.
  std::vector<Cost> costs_;         ///< By habit.
  std::vector<Touch> touches_;
  std::size_t max_touches_;
};

}  // namespace course::sim
