/// @file
/// The one exception that the PTX parser throws.
#pragma once

#include <stdexcept>

namespace course::ptx {

/// Its text names the line of PTX and the cause.
class ParseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace course::ptx
