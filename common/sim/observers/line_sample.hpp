/// @file
/// An even sample of the lines of global memory that a launch uses, of bounded size.
///
/// At level n it holds one line of every 2^n adjacent ones. Each level's lines are among those of
/// the level below, so the sample is the same in whatever order the cores reach the lines.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

#include "sim/activity.hpp"

namespace course::sim {

/// Spreads adjacent numbers over all 32 bits.
constexpr std::uint32_t scattered(std::uint64_t number) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  number *= golden_ratio;
  return (number ^ number >> 32) * golden_ratio >> 32;
}

class LineSample {
 public:
  [[nodiscard]] bool wants(std::uint64_t line) const {
    for (unsigned level = 0; level < level_; ++level, line /= 2) {
      if (((scattered(line / 2) >> level ^ line) & 1) != 0) return false;
    }
    return true;
  }

  /// Adds a use of a line, if the sample still wants it.
  void add(std::uint64_t line, const SampledLine& use);
  void merge(const LineSample& other);

  /// By their numbers, and each with its weight.
  [[nodiscard]] std::map<std::uint64_t, SampledLine> lines() const;

 private:
  void raise_level();

  unsigned level_ = 0;
  std::unordered_map<std::uint64_t, SampledLine> lines_;
};

}  // namespace course::sim
