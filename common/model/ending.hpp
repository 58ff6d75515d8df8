/// @file
/// The ways in which a program's run can end, as its report names them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace course::model {

enum class Ending : std::uint8_t {
  running,  ///< It has not ended, or whoever kept the report was stopped first.
  exit,
  finding,
  compile_error,
  crash,
  time_limit,
  stopped,  ///< At another limit, or from outside.
  unsupported,
};

/// In the order of Ending.
inline constexpr auto ending_names =
    std::to_array<std::string_view>({"running", "exit", "finding", "compile-error", "crash",
                                     "time-limit", "stopped", "unsupported"});

constexpr std::string_view name(Ending ending) {
  return ending_names.at(static_cast<std::size_t>(ending));
}

}  // namespace course::model
