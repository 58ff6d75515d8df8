/// @file
/// The formats of printf in a kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "sim/memory.hpp"

namespace course::sim {

struct PrintfArguments {
  /// The next argument, which has 4 or 8 bytes.
  std::function<std::uint64_t(std::uint32_t)> next;
  std::function<std::string(Address)> text_at;
};

inline constexpr unsigned max_printf_arguments = 32;

struct Printed {
  std::string text;
  unsigned arguments = 0;  ///< Of the conversions that a GPU knows.
  std::string host_only;   ///< The first conversion that C has and a GPU lacks, such as "%zu".
};

/// A conversion that a GPU does not know stays in the text as it is.
Printed format_printf(std::string_view format, const PrintfArguments& arguments);

}  // namespace course::sim
