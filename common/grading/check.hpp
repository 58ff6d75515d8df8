/// @file
/// A check is `TEST_CASE_METHOD(Check, "what must hold", "[id]")`. This is how it speaks.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "grading/declaration.hpp"

namespace course::grading {

/// The fixture of every check. A finding of the simulator fails the check without being asked.
class Check {
 public:
  Check();
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;
  ~Check();
};

/// Fails the check. The first line must make sense alone. Lines are folded to fit the page,
/// except those that start with a space. Any finding is shown after the text.
[[noreturn]] void fail(const std::string& text);

/// Shows text under the check's name when it passes: a measured figure, say.
void note(const std::string& text);

/// Adds a picture or advice to whatever fails next in this case. It may be called after the
/// check's own variables have gone, so capture by value.
void show_on_failure(std::function<std::string()> draw);

/// "file:line: message", and below it that line of the file. Just the message if `line` is 0.
std::string at_line(std::string_view file, int line, std::string_view message);

/// The seed of this grading. The random data of a case depends on it and on nothing else.
std::uint64_t seed();

/// True in the second pass of a `[gpu]` check, which runs on the hardware.
bool on_gpu();

/// Use CASE.
bool begin_case(const std::string& name);

/// What became of code that may give up.
struct Attempt {
  bool returned = false;  ///< False if it called exit() or abort(), or threw
  int exit_status = 0;    ///< What it gave to exit(); not 0 after abort() or a throw
  std::string printed;    ///< Its stdout and stderr, and the message of what it threw
};

/// Calls code that may end the program, as CUDA_CHECK does, and carries on.
Attempt attempt(const std::function<void()>& code);

}  // namespace course::grading

/// Names the case that a GENERATE chose, as in `CASE("n = {}", n)`. A failure shows the name, and
/// `--case` runs that case alone.
#define CASE(...) \
  if (!::course::grading::begin_case(::fmt::format(__VA_ARGS__))) return

/// Fails with a sentence of your own, formatted by fmt, unless the condition holds.
#define REQUIRE_OR_SAY(condition, ...)                                     \
  do {                                                                     \
    if (!(condition)) ::course::grading::fail(::fmt::format(__VA_ARGS__)); \
    SUCCEED();                                                             \
  } while (false)
