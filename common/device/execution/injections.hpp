/// \file
/// The errors that a lesson's checks have asked for, to see how an answer handles them.
#pragma once

#include "device/base/error.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace course::device {

class Injections {
 public:
  /// Given as the function, this makes a launch succeed and its kernel fail.
  static constexpr std::string_view kernel_fault = "";

  /// Asks for an error from the `nth` call of `function`. The next call is the first.
  void add(std::string_view function, int nth, Error error) {
    pending_.push_back({std::string(function), nth, error});
  }
  /// Counts a call of `function`, and returns the error that is due, or Error::none.
  Error take(std::string_view function) {
    Error error = Error::none;
    for (Injection& injection : pending_) {
      if (injection.function == function && --injection.calls_left == 0) error = injection.error;
    }
    std::erase_if(pending_, [](const Injection& injection) { return injection.calls_left <= 0; });
    return error;
  }
  void clear() { pending_.clear(); }

 private:
  struct Injection {
    std::string function;
    int calls_left = 0;
    Error error = Error::none;
  };

  std::vector<Injection> pending_;
};

}  // namespace course::device
