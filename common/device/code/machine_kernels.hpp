/// \file
/// The SASS of a program's kernels, for the estimate of their time.
///
/// ptxas compiles the PTX that the simulator runs, with the program's own options. So this works
/// whether or not the program holds a cubin, and each instruction names its line of that PTX.
#pragma once

#include "device/code/libraries.hpp"
#include "estimate/machine_code.hpp"

#include <map>
#include <string>
#include <tuple>

namespace course::device {

struct MachineKernel {
  /// Empty if the tools are missing or do not know the GPU, or if a part of the code is elsewhere
  estimate::MachineCode code;
  std::optional<binary::KernelResources> resources;
  bool was_used = false;  ///< Else it was only compiled along with another kernel of its module
};

class MachineKernels {
 public:
  /// Runs ptxas and nvdisasm the first time that a kernel, or its module, is asked for.
  const MachineKernel& of(const LoadedKernel& kernel, const binary::Gpu& gpu);

 private:
  void compile(const LoadedKernel& kernel, const binary::Gpu& gpu);

  std::map<std::tuple<const Library*, const binary::Gpu*, std::string>, MachineKernel> kernels_;
};

}  // namespace course::device
