#include "device/code/machine_kernels.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace course::device {
namespace {

/// nvdisasm takes as long to start as both tools need for this much PTX. So a module up to this
/// size is compiled whole, and a larger one a kernel at a time.
constexpr std::size_t small_module_bytes = std::size_t{200} << 10;
/// Older SASS keeps ptxas's plan in words of its own.
constexpr int first_with_plans = 70;

}  // namespace

const MachineKernel& MachineKernels::of(const LoadedKernel& kernel, const binary::Gpu& gpu) {
  const auto [entry, is_new] =
      kernels_.try_emplace({kernel.function->library, &gpu, kernel.function->symbol});
  MachineKernel& machine = entry->second;
  try {
    if (is_new && gpu.architecture.number >= first_with_plans && !gpu.is_future())
      compile(kernel, gpu);
  } catch (const std::runtime_error&) {
    machine = {};  // The estimate then goes by the PTX, and gives a larger error.
  }
  // The calls of a kernel with no functions of its own are to the driver's, such as printf.
  const bool is_first_use = !std::exchange(machine.was_used, true);
  if (is_first_use && kernel.needs().functions.size() > 1 &&
      estimate::calls_other_code(machine.code))
    machine.code.clear();
  return machine;
}

void MachineKernels::compile(const LoadedKernel& kernel, const binary::Gpu& gpu) {
  const Library& library = *kernel.function->library;
  const std::string& symbol = kernel.function->symbol;
  const std::vector<binary::PtxText> module = library.ptx();
  const bool needs_linking = module.size() > 1;
  const auto text = std::ranges::find_if(module, [&](const binary::PtxText& ptx) {
    return support::contains(ptx.text, ".entry " + symbol + "(");
  });
  if (text == module.end() || (needs_linking && kernel.needs().functions.size() > 1)) return;

  std::vector<std::string> options;
  if (needs_linking) {
    options.emplace_back("--compile-only");
  } else if (text->text.size() > small_module_bytes) {
    options.push_back("--entry=" + symbol);
  }
  const std::string cubin = cubin_with_ptx_lines(*text, library.architecture_on(gpu), options);
  const binary::Cubin described = binary::parse_cubin(cubin);
  auto code = estimate::read_machine_code(cubin);
  for (const binary::KernelResources& resources : described.kernels) {
    if (needs_linking && resources.symbol != symbol) continue;
    kernels_[{&library, &gpu, resources.symbol}] = {std::move(code[resources.symbol]), resources};
  }
}

}  // namespace course::device
