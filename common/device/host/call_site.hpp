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
  static bool is_own_code(std::uintptr_t address);

  /// If Python makes this call with no code of the learner's between, the script's line becomes
  /// the location. Not for a signal handler, nor for a thread that holds the device's lock.
  void add_script_line();

  /// The innermost line of the learner's own code: not of a header of CUDA's or the standard
  /// library's, nor of an interpreter that has loaded that code. Line 0 without `-g`.
  [[nodiscard]] sim::Location location() const;
  /// Whether a line of the learner's made the call itself, or through one function of the
  /// language's run-time library. If not, some library made it for purposes of its own.
  [[nodiscard]] bool is_direct_call() const;
  /// Lets a call site serve as a sim::LazyLocation.
  sim::Location operator()() const { return location(); }

  auto operator<=>(const CallSite&) const = default;

 private:
  std::array<std::uintptr_t, 32> frames_{};     ///< Innermost first, padded with zeros
  const sim::Location* script_line_ = nullptr;  ///< Lasts as long as the process
};

}  // namespace course::device
