#include "sim/ops/memory/memory_access.hpp"

#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/machine/warp.hpp"
#include "sim/ops/memory/ordering.hpp"
#include "sim/program/moves.hpp"

namespace course::sim {
namespace {

Space take_space(Decoder& decoder) {
  if (decoder.take_one_of({"global", "const"})) return Space::global;
  if (decoder.take_one_of({"shared", "shared::cta", "shared::cluster"})) return Space::shared;
  if (decoder.take("local")) return Space::local;
  return decoder.take_one_of({"param", "param::entry", "param::func"}) ? Space::param
                                                                       : Space::generic;
}

}  // namespace

MemoryOptions take_memory_modifiers(Decoder& decoder) {
  MemoryOptions options{.space = take_space(decoder)};
  if (decoder.take_one_of({"volatile", "cv"})) options.strength = Strength::is_volatile;
  take_ordering(decoder, options);
  while (decoder.take_one_of({"weak", "mmio", "nc", "ca", "cg", "cs", "lu", "wb", "wt"})) {
  }
  for (const std::string& modifier : decoder.instruction().modifiers) {
    if (modifier.starts_with("L1::") || modifier.starts_with("L2::")) decoder.take(modifier);
  }
  return options;
}

Displaced decode_address(Decoder& decoder, const ptx::Operand& operand, Space space) {
  if (operand.kind != ptx::Operand::Kind::address || operand.elements.size() != 1)
    decoder.unsupported();
  const ptx::Operand& base = operand.elements[0];
  const bool narrow = space == Space::shared && (base.kind != ptx::Operand::Kind::reg ||
                                                 !decoder.compiler().reg(base.index).wide);
  Displaced address{decoder.source(base, narrow ? ptx::Type::u32 : ptx::Type::u64),
                    static_cast<std::int32_t>(operand.offset)};
  std::uint64_t extra = narrow ? 0 : operand.offset - address.offset;
  const ptx::Variable* variable = decoder.compiler().variable(base);
  if (space == Space::generic && variable != nullptr && variable->space == ptx::Space::shared)
    extra += shared_window;
  if (extra != 0) {
    const Slot sum = decoder.temporary(ptx::Type::u64);
    decoder.emit(add_wide, {sum}, {address.base, decoder.constant(extra, ptx::Type::u64)});
    address.base = sum;
  }
  return address;
}

Instruction& emit_access(Decoder& decoder, Handler run, const std::vector<Slot>& results,
                         const Displaced& address, std::vector<Slot> values,
                         MemoryOptions options) {
  values.insert(values.begin(), address.base);
  Instruction& instruction = decoder.emit(run, results, values);
  instruction.offset = address.offset;
  instruction.options = std::bit_cast<std::uint32_t>(options);
  instruction.taint_rule = TaintRule::custom;
  instruction.target = decoder.compiler().pattern_cache_entry(instruction, address.base);
  return instruction;
}

void emit_pause(Decoder& decoder, MemoryOptions options) {
  if (options.space != Space::global && options.space != Space::generic) return;
  decoder.compiler().program().pauses = true;
  decoder.emit(nullptr, {}, {}).flow = Flow::pause;
}

Slot sum_of(Decoder& decoder, const Displaced& address) {
  Slot base = address.base;
  if (!base.wide)
    decoder.emit(widen_unsigned, {base = decoder.temporary(ptx::Type::u64)}, {address.base});
  if (address.offset == 0) return base;
  const Slot sum = decoder.temporary(ptx::Type::u64);
  decoder.emit(add_wide, {sum}, {base, decoder.constant(address.offset, ptx::Type::u64)});
  return sum;
}

Pointer decode_pointer(Decoder& decoder, std::size_t index) {
  const Space space = take_space(decoder);
  Pointer result{sum_of(decoder, decode_address(decoder, decoder.operand(index), space))};
  if (space != Space::generic)
    result.space = space == Space::shared   ? ptx::Space::shared
                   : space == Space::global ? ptx::Space::global
                                            : ptx::Space::local;
  return result;
}

Request request_for_library(Warp& warp, unsigned lane, Address address, Operation operation,
                            std::uint32_t bytes) {
  warp.set(fixed::scratch(0), lane, address);
  warp.taint.clear(fixed::scratch(0), all_lanes);
  return {fixed::scratch(0), space_of(address) == Space::local ? Space::param : Space::generic,
          operation, bytes};
}

bool read_for_library(Warp& warp, const Instruction& instruction, unsigned lane, Address address,
                      void* to, std::uint32_t bytes) {
  AddressResolver resolver(warp, instruction,
                           request_for_library(warp, lane, address, Operation::load, bytes),
                           lane_bit(lane));
  if (!resolver.next()) return false;
  check_used(warp, instruction, resolver.group);
  std::memcpy(to, resolver.group.region().data + resolver.group.offset(lane), bytes);
  return true;
}

}  // namespace course::sim
