/// @file
/// One evaluation of a line of source by one thread: the instructions that make up one formula.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "replay/why/value_graph.hpp"

namespace course::replay {

/// A value that a line has computed or written.
struct Result {
  Value value;
  /// It is one link of a running sum or the like. The optimizer unrolls loops, so that is the only
  /// sign of where one turn ends.
  bool is_link = false;
};

class Evaluation {
 public:
  Evaluation(const ValueGraph& graph, const Result& result);

  /// What it took from memory, other lines, other threads and earlier turns of a loop, each once.
  /// Literals are left out.
  [[nodiscard]] const std::vector<Result>& inputs() const { return inputs_; }
  [[nodiscard]] std::size_t operations() const { return inner_.size(); }

  /// With the values of the inputs in it: "1.5 * 2 + 4". It is empty for a mere copy.
  [[nodiscard]] std::string formula() const;

 private:
  struct Term {
    std::string text;
    int precedence = 0;
  };

  [[nodiscard]] bool belongs(const Value& operand) const;
  [[nodiscard]] bool is_link_of(const Value& operand, const Value& user) const;
  [[nodiscard]] std::vector<Value> links_before(const Value& value) const;
  [[nodiscard]] bool ends_chain(const Value& value) const;
  void collect(const Value& value, bool is_link);

  /// The argument, if this product is how nvcc ends `expf`.
  [[nodiscard]] std::optional<Value> exponent_of(const Value& value) const;
  /// The operands, where all of `expf` counts as one operation.
  [[nodiscard]] std::vector<Value> operands_of(const Value& value) const;
  /// The one value that many operations have made this one from, as in a function such as `logf`.
  [[nodiscard]] std::optional<Value> only_argument_of(const Value& value) const;
  /// What went into the library function that has made this result.
  [[nodiscard]] std::vector<Value> arguments_of_call(const Value& result) const;
  /// `room` is how many more operations it may spell out.
  [[nodiscard]] Term term(const Value& value, int& room) const;
  [[nodiscard]] Term spell(const Value& value, int& room) const;

  const ValueGraph& graph_;
  Value root_;
  std::set<Origin> inner_;
  std::set<std::pair<Origin, std::size_t>> outer_;  ///< Of the inputs, with their first bytes
  std::vector<Result> inputs_;
};

}  // namespace course::replay
