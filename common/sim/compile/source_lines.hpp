/// @file
/// From a position in PTX to the line of the program's own source that is behind it.
#pragma once

#include <vector>

#include "ptx/module.hpp"
#include "sim/compile/dataflow.hpp"
#include "sim/program/program.hpp"

namespace course::sim {

/// The lines of one function. It takes time in proportion to the number of its `.loc` directives,
/// however long their chains of `inlined_at` are.
class SourceLines {
 public:
  SourceLines(const ptx::Module& module, const ptx::Function& function, const Dataflow& dataflow);

  /// Follows `inlined_at` out of the toolkit's and the compiler's headers.
  [[nodiscard]] Site site_of(int position) const;

  /// The site of an instruction in the function's body.
  [[nodiscard]] Site site_of(const ptx::Instruction& instruction) const;

  /// Whether the code at this position was written in the program's own source, and not in a system
  /// header that was inlined there.
  [[nodiscard]] bool is_own_code(int position) const;

 private:
  struct File {
    std::string path;
    bool known = false, system = true, library = false;
  };
  /// Each member is an index into Function::positions, or -1.
  struct Resolved {
    int shown = -1;      ///< The innermost line of the program's own, or else the outermost line.
    int outermost = -1;  ///< The outermost line of the program's own.
    bool library = false;
  };

  /// For a load, a store or an atomic. It finds the line of one that the optimizer has moved.
  [[nodiscard]] Site site_of_access(const ptx::Instruction& access) const;
  [[nodiscard]] Site with_caller(Site site, int position) const;
  [[nodiscard]] const File& file_of(int position) const;
  [[nodiscard]] Location location_of(int position) const;
  [[nodiscard]] Location line_of(const ptx::Instruction& instruction) const;
  [[nodiscard]] const ptx::Instruction* first_user(const ptx::Instruction& load) const;
  [[nodiscard]] std::vector<const ptx::Instruction*> merged_from(
      const ptx::Instruction& access) const;

  const ptx::Function& function_;
  const Dataflow& dataflow_;
  /// Programs wrap these instructions and their barriers in small functions, whose own lines say
  /// little. So in such a function every site has its caller, and not only those of accesses.
  const bool has_wgmma_or_mbarrier_;
  std::map<int, File> files_;
  std::vector<Resolved> resolved_;
};

}  // namespace course::sim
