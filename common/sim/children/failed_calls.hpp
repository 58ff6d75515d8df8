/// @file
/// The calls of the device runtime that have failed in one grid, and each thread's last error.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/children.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class FailedCalls {
 public:
  /// `subject` is "cudaMalloc" or "the launch of scale". With `may_be_handled`, the failure is a
  /// finding only if some thread never asks for its error.
  void add(const Actor& caller, std::string subject, CallFailure failure, bool may_be_handled);
  void set_last_error(const Actor& caller, RuntimeError error);
  /// cudaGetLastError if it `clears`, and otherwise cudaPeekAtLastError.
  RuntimeError ask_for_last_error(const Actor& caller, bool clears);

  /// How many threads have had this error, summed over the lines.
  [[nodiscard]] std::size_t threads_with(RuntimeError code, bool only_unchecked) const;
  /// A finding or a note for each line and error.
  [[nodiscard]] std::vector<model::Diagnostic> diagnostics(const Launch& launch,
                                                           RuntimeServices& services) const;

 private:
  using Thread = std::pair<std::uint64_t, std::uint32_t>;
  struct Entry {
    Actor first;
    std::string subject;
    CallFailure failure;
    bool may_be_handled = false;
    std::set<Thread> threads, unchecked;
  };

  std::map<std::pair<std::uint32_t, RuntimeError>, Entry> entries_;  ///< By site and error.
  std::map<Thread, RuntimeError> last_errors_;
};

}  // namespace course::sim
