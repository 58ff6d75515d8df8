// Whether the tests' CUDA programs run under TSan.
#pragma once

#include "support/process.hpp"
#include "support/text.hpp"

inline bool is_under_tsan() {
  const auto runtime = course::support::environment_variable("COURSE_SANITIZER_RUNTIME");
  return runtime && course::support::contains(*runtime, "tsan");
}
