/// @file
/// The backward slice of an element: every evaluation that its value depends on, gathered by line
/// of source. That folds loops, trees of shuffles, atomics and repeated launches alike.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "replay/why/evaluation.hpp"

namespace course::replay {

/// The elements of one array that a line has read, and that one line or transfer had written.
struct Reads {
  const Step* read = nullptr;   ///< One of the reads
  std::optional<Value> writer;  ///< One of the writes. A read out of bounds has none.
  std::vector<std::int64_t> indices;
};

struct SlicedLine {
  const Step* latest = nullptr;
  std::vector<Result> results;  ///< The latest first
  std::vector<Reads> reads;
};

struct Slice {
  std::deque<SlicedLine> lines;  ///< The one that ran last comes first.
  /// The blocks that were not followed, the nearest to the element first.
  std::vector<Origin> missing_blocks;
  bool has_forgotten_steps = false;
  bool is_cut = false;  ///< It has more evaluations than can be held.
};

/// `writes` are the stores or atomics that made the element.
Slice slice_of(const ValueGraph& graph, const std::vector<Value>& writes);

/// The way back from a NaN to where it was born, or else from an infinity.
struct Descent {
  std::vector<Result> results;  ///< Each has its NaN from the next.
  /// If the last of those did not make it either: the read or the constant that brought it.
  std::optional<Value> arrival;
};

Descent descent_of(const ValueGraph& graph, const Value& value);

}  // namespace course::replay
