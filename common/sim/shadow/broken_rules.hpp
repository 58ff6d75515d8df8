/// @file
/// The limits and alignments of the hardware that a launch has broken, as plain facts.
/// report/broken_rule puts them into words.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// Each comment says what BrokenRule::value is, and what `limit` is if the rule has one.
enum class Rule : std::uint8_t {
  fragment_start,            ///< Bytes past a multiple of `limit`.
  fragment_stride,           ///< The stride in bytes, which is no multiple of `limit`.
  fragment_stride_rounded,   ///< The same, where a GPU rounds the stride down and does not fault.
  fragment_start_tolerated,  ///< As above, where only the manual objects.
  fragment_stride_tolerated,
  matrix_row,  ///< Bytes past a multiple of 16.
  matrix_row_not_shared,
  shuffle_width,            ///< The width.
  shuffle_width_tolerated,  ///< The width, which acts as 32.
  barrier_number,           ///< The number.
  barrier_threads,          ///< The count of threads.
  copy_source_size,         ///< The bytes to read, and those of the copy.
  copy_source_start,        ///< Bytes past a multiple of `limit`.
  mbarrier_count,           ///< The arrivals that it is told to expect.
  mbarrier_bytes,           ///< The bytes that it is told to expect.
  vector_atomic_not_global,
  printf_conversion,  ///< `text` is the conversion.
  printf_arguments,   ///< How many there are, and how many there may be.
  stack_size,         ///< How many calls deep the thread is, and the bytes of its stack.
  heap_nearly_full,   ///< The bytes in use, and those of the heap.
};

struct BrokenRule {
  Rule rule{};
  std::int64_t value = 0, limit = 0;
  std::string text;
};

/// Keeps one example of each rule at each line, that of the lowest thread. Any core may add to it.
class BrokenRules {
 public:
  struct Example {
    Actor actor;
    BrokenRule facts;
  };
  using Examples = std::map<std::pair<Rule, std::uint32_t>, Example>;

  void add(const Actor& actor, const BrokenRule& facts) {
    const std::scoped_lock lock(mutex_);
    Example& kept = examples_.try_emplace({facts.rule, actor.site}, actor, facts).first->second;
    if (std::tie(actor.block, actor.thread) < std::tie(kept.actor.block, kept.actor.thread))
      kept = {actor, facts};
  }
  /// For when the launch has ended.
  [[nodiscard]] const Examples& examples() const { return examples_; }

 private:
  std::mutex mutex_;
  Examples examples_;
};

}  // namespace course::sim
