/// @file
/// The log of steps, read as a graph in which each value leads to those that it was made from.
#pragma once

#include <vector>

#include "replay/why/history.hpp"

namespace course::replay {

/// A value of one thread, as some instruction has used it.
struct Value {
  Origin origin;
  Number number;
  std::size_t first_byte = 0;  ///< Of a loaded value, of which only these bytes may be in use
};

struct Thread {
  const LaunchRecord* launch = nullptr;
  std::uint64_t block = 0;
  unsigned thread = 0;

  bool operator==(const Thread&) const = default;
};

/// Whatever only passes a value on is left out: shuffles, local variables, arguments of calls,
/// conversions between integers that change nothing, and packing that is undone again.
class ValueGraph {
 public:
  explicit ValueGraph(const History& history) : history_(history) {}

  [[nodiscard]] const History& history() const { return history_; }
  /// Null for a constant, and for whatever was not followed.
  [[nodiscard]] const Step* step_of(const Value& value) const {
    return history_.steps.find(value.origin);
  }
  /// The value must come from a step.
  [[nodiscard]] Thread thread_of(const Value& value) const;

  /// Whether a load or an atomic found it in memory.
  [[nodiscard]] bool is_read(const Value& value) const;
  /// Whether it is what a store or an atomic left in memory.
  [[nodiscard]] bool is_write(const Value& value) const;
  /// The first element of Step::accessed() that a read or a write concerns.
  [[nodiscard]] std::int64_t index_of(const Value& value) const;

  /// Of a value that was computed or written. The first of an atomic is the value that it found.
  [[nodiscard]] std::vector<Value> operands(const Value& value) const;
  /// What had put the bytes of a read there.
  [[nodiscard]] std::vector<Value> writers(const Value& read) const;
  /// What a store or an atomic left in memory. Any other origin gets the number that is given.
  [[nodiscard]] Value written(Origin origin, const Number& otherwise) const;

 private:
  [[nodiscard]] Value operand(const Step& step, unsigned column, unsigned lane,
                              ptx::Type type) const;
  [[nodiscard]] Value passed_on(Value value) const;
  [[nodiscard]] std::vector<Value> collected(const Step& step, const Value& value) const;
  // These two are in wgmma_operands.cpp.
  [[nodiscard]] std::vector<Value> multiplied(const Step& step, const Value& value) const;
  /// Adds the elements of a row of A or a column of B. `first_load` is the tile's first step.
  void add_line(std::uint64_t first_load, unsigned line, bool is_transposed, ptx::Type type,
                std::vector<Value>& values) const;
  [[nodiscard]] std::vector<Value> transposed(const Step& step, unsigned lane) const;
  [[nodiscard]] ptx::Type type_in_memory(const Step& step) const;

  const History& history_;
};

}  // namespace course::replay
