/// @file
/// Writes one small PTX kernel for each form of an instruction.
#pragma once

#include <string>
#include <vector>

#include "suite.hpp"

namespace course::conformance {

/// "a{b,c}{,d}" gives ab, abd, ac and acd.
std::vector<std::string> expand(const std::string& pattern);
/// `text`, `count` times over.
std::string repeat(const std::string& text, unsigned count);
/// The vector operand "{s2,s3}", for ('s', 2, 2).
std::string register_list(char prefix, unsigned first, unsigned count);

class Forms {
 public:
  explicit Forms(const std::string& target = "sm_90")
      : suite_{.source = ".version 8.4\n.target " + target + "\n.address_size 64\n",
               .target = target} {}

  /// Adds a case for each name that `pattern` expands to.
  ///
  /// `signature` lists the kinds of the results, a colon, and those of the sources: "pred : 0 0".
  /// A digit stands for that type among the name's modifiers. See operands.hpp for the rest.
  ///
  /// In `body`, `$` is the name up to any space and `#` its first type; without a body, the name is
  /// applied to all the operands. Results are r0, r1... and start as 0; sources are s0, s1...
  /// `lane` is the lane. `gl`, `sh` and `lo` point to the thread's 64 bytes of global, shared and
  /// local memory, and `wgl` and `wsh` to those of its warp's first lane. p, q, x, y, u and v are
  /// spare predicates, 32-bit and 64-bit registers.
  void add(const std::string& pattern, const std::string& signature, const std::string& body = "",
           const Tolerance& tolerance = {});

  Suite finish() { return std::move(suite_); }

 private:
  Suite suite_;
};

}  // namespace course::conformance
