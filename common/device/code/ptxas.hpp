/// \file
/// Asks ptxas what only it knows: a kernel's registers, and the frames of its functions.
#pragma once

#include "binary/architecture.hpp"
#include "binary/executable_ptx.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace course::device {

struct CompiledKernel {
  int registers = 0;            ///< 0 if they are known only after linking
  std::size_t stack_bytes = 0;  ///< With the calls whose depth is known
  /// Bytes of stack, by the function's symbol. A function that has been inlined is not here.
  std::map<std::string, std::size_t, std::less<>> frames;
};

/// Compiles one kernel of a module. The answer is kept in the build folder's cache, if there is
/// one. Nothing if there is no ptxas, or if it does not know the architecture.
std::optional<CompiledKernel> ask_ptxas(const std::vector<binary::PtxText>& module,
                                        const std::string& kernel,
                                        const binary::Architecture& architecture);

}  // namespace course::device
