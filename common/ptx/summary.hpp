/// @file
/// What a PTX text says of itself: its header and its kernels. Reading these keeps no instruction,
/// so it is quick enough for a library that holds gigabytes of PTX.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace course::ptx {

/// The words after `.version` and `.target`.
struct Header {
  std::string_view version;  ///< "8.4"
  std::string_view target;   ///< "sm_86"
};

/// Empty if the text does not begin as PTX does.
std::optional<Header> read_header(std::string_view text);

/// The symbols of the kernels that it defines. Throws ParseError if the text ends inside a body.
std::vector<std::string_view> defined_kernels(std::string_view text);

}  // namespace course::ptx
