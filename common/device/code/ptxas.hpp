/// \file
/// Asks ptxas what only it knows: a kernel's registers, and the frames of its functions.
#pragma once

#include "binary/architecture.hpp"
#include "binary/executable_ptx.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace course::device {

struct CompiledKernel {
  int registers = 0;            ///< 0 if they are known only after linking
  std::size_t stack_bytes = 0;  ///< With the calls whose depth is known
  /// Bytes of stack, by the function's symbol. A function that has been inlined is not here.
  std::map<std::string, std::size_t, std::less<>> frames;
};

/// A cubin whose instructions name their lines in the PTX. `options` are added to those that the
/// PTX was built with. Throws std::runtime_error if ptxas is missing or fails.
std::string cubin_with_ptx_lines(const binary::PtxText& ptx,
                                 const binary::Architecture& architecture,
                                 std::vector<std::string> options);

/// It serves one module, and remembers what ptxas has said about it.
class Ptxas {
 public:
  /// Compiles one kernel of the module. The answer is also kept in the build folder's cache, if
  /// there is one. Nothing if there is no ptxas, or if it does not know the architecture.
  std::optional<CompiledKernel> compile(const std::vector<binary::PtxText>& module,
                                        const std::string& kernel,
                                        const binary::Architecture& architecture);

 private:
  /// By the index of a text in the module, and the options that it was compiled with.
  std::map<std::pair<std::size_t, std::vector<std::string>>, std::string> printed_;
};

}  // namespace course::device
