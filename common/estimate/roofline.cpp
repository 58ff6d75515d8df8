#include "estimate/roofline.hpp"

#include <algorithm>
#include <array>

#include "estimate/machine_code.hpp"
#include "support/scan.hpp"

namespace course::estimate {
namespace {

constexpr double warps_in_group = 4;

bool has_any(const sim::InstructionActivity& instruction,
             std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(
      modifiers, [&](std::string_view modifier) { return has_modifier(instruction, modifier); });
}

/// One warp's operations, by the shape in the instruction's name, such as m16n8k16. 0 if it is no
/// matrix product.
double matrix_flops(const sim::InstructionActivity& instruction) {
  const bool is_wgmma = has_modifier(instruction, "mma_async");
  if (!is_wgmma && !has_modifier(instruction, "mma")) return 0;
  for (std::string_view shape : support::split_views(instruction.mnemonic, '.')) {
    double flops = 2;
    for (const char dimension : {'m', 'n', 'k'}) {
      const bool is_there = shape.starts_with(dimension);
      shape.remove_prefix(is_there ? 1 : 0);
      flops *= is_there ? support::take_number(shape).value_or(0) : 0;
    }
    if (flops > 0) return is_wgmma ? flops / warps_in_group : flops;
  }
  return 0;
}

/// How much faster the tensor cores are with the instruction's type than with halves.
double speed_of_type(const sim::InstructionActivity& instruction, const Rates& rates) {
  if (has_modifier(instruction, "f64")) return 4 * rates.fp64_lanes() / rates.tensor_flops;
  const double sparse = has_any(instruction, {"sp", "sp::ordered_metadata"}) ? 2 : 1;
  return sparse * (has_modifier(instruction, "tf32")                    ? 0.5
                   : has_any(instruction, {"s8", "u8", "e4m3", "e5m2"}) ? 2
                   : has_any(instruction, {"s4", "u4"})                 ? 4
                   : has_modifier(instruction, "b1")                    ? 16
                                                                        : 1);
}

/// One thread's operations. A division or a function counts as one, whatever it takes.
double scalar_flops(const sim::InstructionActivity& instruction) {
  constexpr std::array single{"add", "sub", "mul", "div", "rcp",  "sqrt",
                              "sin", "cos", "ex2", "lg2", "tanh", "rsqrt"};
  const std::string_view opcode = opcode_of(instruction);
  const double each =
      opcode == "fma" || opcode == "mad" ? 2 : double(std::ranges::count(single, opcode));
  if (each == 0) return 0;
  if (has_any(instruction, {"f16x2", "bf16x2"})) return 2 * each;
  return has_any(instruction, {"f16", "bf16", "f32", "f64"}) ? each : 0;
}

}  // namespace

// Each row of either matrix is 32 bytes, so a pass brings four. The warps of a group share b.
double operand_passes(const sim::InstructionActivity& instruction, bool reads_a) {
  if (opcode_of(instruction) != "wgmma") return 0;
  constexpr double rows_of_a = 64, rows_in_pass = 4;
  std::string_view columns = support::after(instruction.mnemonic, ".m64n");
  const double rows = double(support::take_number(columns).value_or(0)) + (reads_a ? rows_of_a : 0);
  return rows / rows_in_pass / warps_in_group;
}

double tensor_cycles(const sim::InstructionActivity& instruction, const Rates& rates) {
  const double flops_in_cycle =
      opcode_of(instruction) == "wgmma" ? rates.wgmma_flops : rates.mma_flops;
  return matrix_flops(instruction) / flops_in_cycle / speed_of_type(instruction, rates);
}

Roofline roofline_of(const sim::Activity& activity, const Rates& rates) {
  struct Work {
    double flops = 0, cycles = 0;
  };
  std::array<Work, precision_names.size()> work;
  const auto add = [&](Precision precision, double flops, double flops_in_cycle) {
    work[static_cast<std::size_t>(precision)].flops += flops;
    work[static_cast<std::size_t>(precision)].cycles += flops / flops_in_cycle;
  };
  constexpr double half_flops_in_cycle = 512;
  for (const sim::InstructionActivity& instruction : activity.instructions) {
    if (const double flops = scalar_flops(instruction) * instruction.threads; flops == 0) {
      if (const double of_matrices = matrix_flops(instruction) * instruction.warps; of_matrices > 0)
        add(Precision::tensor, of_matrices, rates.tensor_flops * speed_of_type(instruction, rates));
    } else if (has_modifier(instruction, "f64")) {
      add(Precision::fp64, flops, 2 * rates.fp64_lanes());
    } else if (has_modifier(instruction, "f32")) {
      add(Precision::fp32, flops, 2 * rates.fp32_lanes);
    } else {
      add(Precision::fp16, flops, std::min(half_flops_in_cycle, rates.tensor_flops / 2));
    }
  }
  const double cycles_per_second = rates.hertz() * rates.gpu->multiprocessors;
  Roofline roofline{.peak_flops_per_second = 2 * rates.fp32_lanes * cycles_per_second,
                    .peak_bytes_per_second = rates.gpu->peak_bytes_per_second()};
  for (const Work& each : work) roofline.flops += each.flops * activity.scale;
  if (const Work* longest = std::ranges::max_element(work, {}, &Work::cycles); longest->flops > 0) {
    roofline.precision = static_cast<Precision>(longest - work.data());
    roofline.peak_flops_per_second = longest->flops / longest->cycles * cycles_per_second;
  }
  return roofline;
}

}  // namespace course::estimate
