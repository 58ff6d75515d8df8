/// @file
/// The check of one figure on an answer sheet.
#pragma once

#include <cmath>

#include "grading/grading.hpp"

namespace course::grading {

/// Fails if the figure is off by more than this share. It says in which direction, but not how far.
inline void require_figure(std::string_view sheet, std::string_view key, double expected,
                           double share, std::string_view advice) {
  const Entry entry = sheet_entry(sheet, key);
  if (std::abs(entry.number() - expected) > share * expected) {
    entry.reject(fmt::format("`{}` is too {}.\n{}", key, entry.number() > expected ? "high" : "low",
                             advice));
  }
  SUCCEED();
}

}  // namespace course::grading
