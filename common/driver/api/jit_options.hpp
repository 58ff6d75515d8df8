/// \file
/// The options of the driver's compiler and linker, and the logs that they ask for.
#pragma once

#include "device/base/function_ref.hpp"

#include <cuda.h>

#include <string>
#include <string_view>

namespace course::driver {

class JitOptions {
 public:
  /// Keeps `values`, where the driver stores results. Throws Failure for a wrong option, and ends
  /// the run for one that is not simulated.
  JitOptions(unsigned count, const CUjit_option* options, void** values);

  /// Runs a step of compiling or linking. The reason for a Failure goes into the error log.
  void with_logs(device::FunctionRef step) const;

  /// Those that change the compiled code, as ptxas spells them.
  std::string for_ptxas;

 private:
  struct Log {
    char* buffer = nullptr;
    std::size_t room = 0;
    void** size = nullptr;

    void write(std::string_view text) const;
  };

  Log info_, errors_;
};

}  // namespace course::driver
