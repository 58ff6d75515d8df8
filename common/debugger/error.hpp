/// @file
/// A command that cannot be carried out. The debugger shows the message, and goes on.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace course::debugger {

struct Error : std::runtime_error {
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> message, Arguments&&... arguments)
      : std::runtime_error(fmt::format(message, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace course::debugger
