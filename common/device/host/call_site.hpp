/// \file
/// Where in its own source the program is. Taking a call site is cheap; finding its line is not.
#pragma once

#include "sim/finding.hpp"

#include <array>
#include <cstdint>

namespace course::device {

class CallSite {
 public:
  /// The calling thread's stack, less the simulator's own frames. Works in a signal handler.
  static CallSite here();
  /// Tells here() that the code from `begin` to `end` is the simulator's. Each of the simulator's
  /// libraries calls this as it is loaded.
  static void skip_code(const char* begin, const char* end);

  /// The innermost line outside CUDA's and the standard headers. Line 0 without `-g`.
  [[nodiscard]] sim::Location location() const;
  /// Lets a call site serve as a sim::LazyLocation.
  sim::Location operator()() const { return location(); }

  auto operator<=>(const CallSite&) const = default;

 private:
  std::array<std::uintptr_t, 32> frames_{};  ///< Innermost first, padded with zeros
};

}  // namespace course::device
