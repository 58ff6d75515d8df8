/// \file
/// The calling thread's stack: its frames, and the program's variables in them.
#pragma once

#include "binary/host_variables.hpp"

#include "device/host/range_map.hpp"

#include <cstdint>
#include <vector>

namespace course::device {

struct StackFrame {
  AddressRange bytes;           ///< It ends at its canonical frame address
  std::uintptr_t code = 0;      ///< An address inside the call that it is making
  std::uintptr_t function = 0;  ///< Where that function's code starts

  /// The table that describes its function. It finds nothing in code that was built without `-g`.
  [[nodiscard]] const binary::HostVariables& variables() const;
  /// Those of its variables that are in scope.
  [[nodiscard]] std::vector<binary::HostObject> locals() const;
};

/// Innermost first, and without the simulator's own.
std::vector<StackFrame> stack_frames();

/// The addresses that the calling thread's stack can take up. Empty if they are not known.
AddressRange stack_of_this_thread();

}  // namespace course::device
