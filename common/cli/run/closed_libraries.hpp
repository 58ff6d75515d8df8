/// @file
/// Tells a program that needs a library which is not simulated from one that is wrong.
#pragma once

#include <optional>
#include <string_view>

namespace course::cli {

/// What one line of nvcc's messages says could not be found. At most one of these is not empty.
struct Missed {
  std::string_view header;
  std::string_view function;  ///< Only one with C linkage, as NVIDIA's libraries have
  std::string_view library;   ///< As after -l
};
Missed missed_by_build(std::string_view line);

/// The library whose header or code a failed build could not find, as "cuFFT".
std::optional<std::string_view> closed_library_missed(std::string_view nvcc_output);

}  // namespace course::cli
