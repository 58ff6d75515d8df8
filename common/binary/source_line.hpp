/// \file
/// A place in a source file, of host or device code.
#pragma once

#include <string>

namespace course::binary {

struct SourceLine {
  std::string file;
  int line = 0;

  bool operator==(const SourceLine&) const = default;
};

}  // namespace course::binary
