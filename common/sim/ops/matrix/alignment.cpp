#include "sim/ops/matrix/alignment.hpp"

#include "sim/machine/break_rule.hpp"

namespace course::sim::matrix {
namespace {

/// ldmatrix moves rows of this many bytes, and the manual demands it of every stride.
constexpr unsigned row_bytes = 16;

/// The options are the lanes that give a row, and the offset is 1 for a generic address.
void check_rows(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const u64* rows = warp.read<u64>(instruction.source(0));
  lanes &= instruction.options & ~warp.taint.lanes(instruction.source(0));
  if (instruction.offset != 0) {
    const LaneMask elsewhere =
        lanes & lanes_where([&](unsigned lane) { return space_of(rows[lane]) != Space::shared; });
    if (elsewhere != 0) {
      break_rule(warp, instruction, first_lane(elsewhere), {Rule::matrix_row_not_shared},
                 Fault::illegal_instruction);
    }
  }
  lanes &= lanes_where([&](unsigned lane) { return rows[lane] % row_bytes != 0; });
  if (lanes == 0) return;
  const unsigned lane = first_lane(lanes);
  break_rule(warp, instruction, lane, {Rule::matrix_row, static_cast<u32>(rows[lane] % row_bytes)},
             Fault::misaligned_address);
}

/// The accesses that ptxas makes of a wmma load or store.
struct alignas(4) Accesses {
  u8 bytes;         ///< Of each. A GPU faults unless its address is a multiple of this.
  u8 element_bits;  ///< The stride counts these.
  bool rounds;      ///< The stride is divided by the elements in an access, and the rest is lost.
  u8 unused = 0;
};

void check_fragment(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const auto access = std::bit_cast<Accesses>(instruction.options);
  Lanes<u32> strides = warp.copy_of<u32>(instruction.source(1));
  const u64* starts = warp.read<u64>(instruction.source(0));
  const auto stride_bytes = [&](unsigned lane) {
    return std::int64_t{strides[lane]} * access.element_bits / 8;
  };
  const LaneMask skewed = lanes & ~warp.taint.lanes(instruction.source(0)) &
                          ~warp.taint.lanes(instruction.source(1)) &
                          lanes_where([&](unsigned lane) {
                            return (starts[lane] | stride_bytes(lane)) % row_bytes != 0;
                          });
  if (skewed != 0) [[unlikely]] {
    const unsigned lane = first_lane(skewed);
    const auto report = [&](Rule rule, std::int64_t value, Fault fault = Fault::none) {
      break_rule(warp, instruction, lane, {rule, value, row_bytes}, fault);
    };
    const auto skew = static_cast<u32>(starts[lane] % row_bytes);
    const std::int64_t stride = stride_bytes(lane);
    if (stride % access.bytes != 0 && !access.rounds)
      report(Rule::fragment_stride, stride, Fault::misaligned_address);
    if (skew % access.bytes != 0) report(Rule::fragment_start, skew, Fault::misaligned_address);
    if (stride % access.bytes != 0) {
      report(Rule::fragment_stride_rounded, stride);
      for (u32& each : strides) each -= each % (access.bytes * 8 / access.element_bits);
    } else if (stride % row_bytes != 0) {
      report(Rule::fragment_stride_tolerated, stride);
    } else {
      report(Rule::fragment_start_tolerated, skew);
    }
  }
  warp.assign<u32>(instruction.result(), lanes, [&](unsigned lane) { return strides[lane]; });
}

Accesses accesses_of(const Pointer& memory, const Fragment& fragment, Role role, bool crosswise) {
  const auto bits = static_cast<u8>(fragment.bits);
  // ldmatrix can transpose only elements of 16 bits.
  if (memory.space == ptx::Space::shared && role != Role::c &&
      (bits == 16 || (bits < 16 && !crosswise)))
    return {row_bytes, bits, false};
  if (bits == 16) return {4, bits, true};
  const unsigned bytes = (crosswise ? 1 : fragment.run) * bits / 8;
  return {static_cast<u8>(std::max(bytes, 1U)), bits, bits > 16};
}

}  // namespace

void emit_row_check(Decoder& decoder, const Pointer& memory, unsigned rows) {
  Instruction& check = decoder.emit(check_rows, {}, {memory.address});
  check.options = all_lanes >> (warp_size - rows);
  check.offset = memory.space ? 0 : 1;
  check.taint_rule = TaintRule::custom;
}

Slot emit_fragment_check(Decoder& decoder, Slot warp, const Pointer& memory, Slot stride,
                         const Fragment& fragment, Role role, bool crosswise) {
  const Slot used = decoder.temporary(Type::u32);
  set_options(decoder.emit_converged(check_fragment, {used}, {memory.address, stride}, warp),
              accesses_of(memory, fragment, role, crosswise));
  return used;
}

}  // namespace course::sim::matrix
