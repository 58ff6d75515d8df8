// alloca, and the two instructions that give back what it took.

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/warp.hpp"
#include "sim/ops/opcodes.hpp"

namespace course::sim {
namespace {

/// Each allocation is addressed as a frame of its own, whose one object is the `target`.
void allocate_on_stack(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint32_t start =
        warp.stacks.allocate(instruction, lane, warp.get(instruction.source(0), lane));
    warp.set(instruction.result(), lane,
             local_address::make(instruction.target, 0) + local_address::frame_pointer(start));
  });
}

void decode_alloca(Decoder& decoder) {
  if (decoder.take_type() != ptx::Type::u64 ||
      (decoder.operand_count() > 2 && decoder.operand(2).bits > 32))
    decoder.unsupported();
  Instruction& emitted = decoder.emit(allocate_on_stack, {decoder.result(0, ptx::Type::u64)},
                                      {decoder.source(1, ptx::Type::u64)});
  emitted.target = decoder.compiler().add_local_object({0, FrameRange::varies});
  emitted.taint_rule = TaintRule::use;
  decoder.compiler().program().needs_stack = true;
}

// What PTX calls the stack pointer is here the number of allocations.
void save_stack(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  for_each_lane(lanes, [&](unsigned lane) {
    warp.set(instruction.result(), lane, warp.stacks.allocations(lane).size());
  });
}

void restore_stack(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  for_each_lane(lanes, [&](unsigned lane) {
    std::vector<FrameRange>& rooms = warp.stacks.allocations(lane);
    rooms.resize(std::min<std::size_t>(rooms.size(), warp.get(instruction.source(0), lane)));
  });
}

void decode_stacksave(Decoder& decoder) {
  decoder.emit(save_stack, {decoder.result(0, decoder.take_type())}, {});
}

void decode_stackrestore(Decoder& decoder) {
  decoder.emit(restore_stack, {}, {decoder.source(0, decoder.take_type())});
}

}  // namespace

void add_stack_opcodes(OpcodeTable& table) {
  table.insert({{"alloca", decode_alloca},
                {"stacksave", decode_stacksave},
                {"stackrestore", decode_stackrestore}});
}

}  // namespace course::sim
