/// @file
/// One call of a drill's function: its sizes, its arrays, and what they must hold afterwards.
/// It only describes. The harness decides whether to run it whole or by sample.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "grading/drill/element.hpp"
#include "grading/drill/values.hpp"

namespace course::grading::drill {

/// A value for each of a drill's parameters.
using Case = std::vector<int>;

struct Layout {
  Index columns = 0;       ///< Of a matrix, so that a wrong element is named by row and column
  Index offset = 0;        ///< Elements between the start of its allocation and the array
  bool in_part = false;    ///< A right answer may leave some of it unread, or unwritten
  bool any_order = false;  ///< The numbers of an output may come in any order
};

struct Array {
  enum class Role : std::uint8_t { input, output, updated, scratch };

  std::string name;
  Role role;
  Element element;
  Index count;
  Layout layout;
  Values values;
  Reference reference;
  WholeReference whole_reference;

  void* device = nullptr;    ///< Set by whatever runs the problem
  std::vector<double> held;  ///< All of `values`, once they have been worked out

  [[nodiscard]] bool is_given() const { return role == Role::input || role == Role::updated; }
  [[nodiscard]] bool is_result() const { return role == Role::output || role == Role::updated; }
  [[nodiscard]] double bytes() const;
  /// What an element holds before the call.
  [[nodiscard]] double at(Index index) const;
};

/// How a drill's lambdas refer to an array. Capture it by value.
template <typename T>
class Handle {
 public:
  explicit Handle(Array& array) : array_(&array) {}

  /// The device pointer. Ask for it only inside Problem::solve.
  [[nodiscard]] T* data() const { return static_cast<T*>(array_->device); }
  [[nodiscard]] Index size() const { return array_->count; }
  [[nodiscard]] double operator[](Index index) const { return array_->at(index); }

  /// Checked at every size, the largest too. An element should take a few thousand steps at most.
  void expect(Reference reference) const { array_->reference = std::move(reference); }
  /// Checked only where the problem runs whole, so give the drill a case of millions of elements.
  void expect(WholeReference reference) const { array_->whole_reference = std::move(reference); }

 private:
  Array* array_;
};

class Problem {
 public:
  Problem(std::vector<std::string> parameters, Case sizes);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  /// The value of a parameter in this case.
  [[nodiscard]] int operator[](std::string_view parameter) const;
  /// "rows = 3, columns = 5"
  [[nodiscard]] std::string name() const;

  /// The call must leave it unchanged.
  template <typename T>
  Handle<const T> input(const char* name, Index count, Values values, Layout layout = {}) {
    return Handle<const T>(
        add({name, Array::Role::input, element_of<T>(), count, layout, std::move(values)}));
  }
  /// It starts as poison.
  template <typename T>
  Handle<T> output(const char* name, Index count, Layout layout = {}) {
    return Handle<T>(add({name, Array::Role::output, element_of<T>(), count, layout}));
  }
  /// An input that the call changes in place.
  template <typename T>
  Handle<T> updated(const char* name, Index count, Values values, Layout layout = {}) {
    return Handle<T>(
        add({name, Array::Role::updated, element_of<T>(), count, layout, std::move(values)}));
  }
  /// Memory for the answer's own use. It starts as poison.
  template <typename T>
  Handle<T> scratch(const char* name, Index count) {
    return Handle<T>(add({name, Array::Role::scratch, element_of<T>(), count, {.in_part = true}}));
  }

  /// What a call moves that reads each input once and writes each output once.
  [[nodiscard]] double data_bytes() const;

  std::function<void()> solve;
  std::deque<Array> arrays;

 private:
  Array& add(Array array);

  std::vector<std::string> parameters_;
  Case sizes_;
};

}  // namespace course::grading::drill
