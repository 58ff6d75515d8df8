#include "sim/ops/matrix/register_claims.hpp"

#include "sim/compile/function_compiler.hpp"
#include "sim/compile/operands.hpp"
#include "sim/machine/warp.hpp"

namespace course::sim {
namespace {

// In all these handlers, Instruction::options is the number of a register.

RegisterClaim& claim_on(Warp& warp, std::uint32_t number) {
  std::vector<RegisterClaim>& claims = warp.warpgroup.claims;
  claims.resize(warp.program.watched_registers);
  return claims[number];
}

void report_claimed(Warp& warp, const Instruction& instruction, LaneMask lanes,
                    const RegisterClaim& claim, WarpgroupMisuse::Why why) {
  using enum WarpgroupMisuse::Gap;
  const WarpgroupState& state = warp.warpgroup;
  const WarpgroupMisuse facts{.why = why,
                              .gap = claim.product > state.committed ? no_commit
                                     : state.last_wait == no_site    ? no_wait
                                                                     : wait_too_weak,
                              .other_site = claim.site,
                              .wait_site = state.last_wait};
  for_each_lane(lanes, [&](unsigned lane) { warp.report(instruction, lane, facts); });
}

void check_accumulator(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  RegisterClaim& claim = claim_on(warp, instruction.options);
  if (!warp.warpgroup.is_in_flight(claim)) return;
  report_claimed(warp, instruction, lanes, claim, WarpgroupMisuse::Why::accumulator_in_flight);
  claim.product = 0;
}

/// The source is the register, which has just been written. Its old value again does no harm.
void check_factor(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const RegisterClaim& claim = claim_on(warp, instruction.options);
  if (!warp.warpgroup.is_in_flight(claim)) return;
  const std::uint32_t* values = warp.read<std::uint32_t>(instruction.source(0));
  lanes &= lanes_where([&](unsigned lane) { return values[lane] != claim.values[lane]; });
  report_claimed(warp, instruction, lanes, claim, WarpgroupMisuse::Why::factor_in_flight);
}

/// For the warp's latest wgmma. A register of A is also the source.
void make_claim(const Instruction& instruction, Registers& registers, LaneMask) {
  Warp& warp = warp_of(registers);
  RegisterClaim& claim = claim_on(warp, instruction.options);
  claim.product = warp.warpgroup.issued;
  claim.site = instruction.site;
  if (instruction.sources != 0) claim.values = warp.copy_of<std::uint32_t>(instruction.source(0));
}

/// Instruction::offset is the number of the register that is copied.
void copy_claim(const Instruction& instruction, Registers& registers, LaneMask) {
  Warp& warp = warp_of(registers);
  const RegisterClaim& from = claim_on(warp, instruction.offset);
  RegisterClaim& to = claim_on(warp, instruction.options);
  to.product = from.product;
  to.site = from.site;
}

void drop_claim(const Instruction& instruction, Registers& registers, LaneMask) {
  claim_on(warp_of(registers), instruction.options).product = 0;
}

Instruction& emit_for_claim(Decoder& decoder, Handler run, std::uint32_t number,
                            const std::vector<Slot>& sources = {}) {
  decoder.compiler().program().watched_registers = decoder.compiler().accumulator_watch().count();
  Instruction& emitted = decoder.emit(run, {}, sources);
  emitted.options = number;
  emitted.taint_rule = TaintRule::custom;
  return emitted;
}

/// Whether the instruction is one of those that write the register.
bool writes_register(const Decoder& decoder, std::uint32_t reg) {
  return std::ranges::binary_search(decoder.compiler().dataflow().writers(reg),
                                    &decoder.instruction());
}

std::optional<std::uint32_t> copied_accumulator(const AccumulatorWatch& watch,
                                                const ptx::Instruction& instruction) {
  std::optional<std::uint32_t> number;
  if (!AccumulatorWatch::is_copy(instruction)) return number;
  for (const ptx::Operand& source : std::span(instruction.operands).subspan(1)) {
    for_each_of(OperandKind::reg, source, [&](std::uint32_t reg) {
      if (!number) number = watch.accumulator(reg);
    });
  }
  return number;
}

}  // namespace

void emit_claim_checks(Decoder& decoder) {
  const AccumulatorWatch& watch = decoder.compiler().accumulator_watch();
  const ptx::Instruction& instruction = decoder.instruction();
  // An array of accumulators that does not fit in registers is stored right after its wgmma.
  if (watch.count() == 0 || AccumulatorWatch::is_copy(instruction) ||
      has_modifier(instruction, {"local"}))
    return;
  for (const ptx::Operand& operand : instruction.operands) {
    for_each_of(OperandKind::reg, operand, [&](std::uint32_t reg) {
      const bool is_result = &operand == &instruction.operands[0] && writes_register(decoder, reg);
      const auto number = watch.accumulator(reg);
      if (number && !is_result &&
          (instruction.opcode == "wgmma" || !watch.may_be_hoisted(instruction)))
        emit_for_claim(decoder, check_accumulator, *number);
    });
  }
}

void emit_claim_updates(Decoder& decoder) {
  FunctionCompiler& compiler = decoder.compiler();
  const AccumulatorWatch& watch = compiler.accumulator_watch();
  const ptx::Instruction& instruction = decoder.instruction();
  if (watch.count() == 0 || instruction.operands.empty()) return;
  const bool multiplies = instruction.opcode == "wgmma" && instruction.operands.size() > 1;
  for_each_of(OperandKind::reg, instruction.operands[0], [&](std::uint32_t reg) {
    if (!writes_register(decoder, reg)) return;
    if (const auto number = watch.accumulator(reg)) {
      const auto copied = copied_accumulator(watch, instruction);
      const Handler update = multiplies ? make_claim : copied ? copy_claim : drop_claim;
      emit_for_claim(decoder, update, *number).offset =
          static_cast<std::int32_t>(copied.value_or(0));
    }
    if (const auto number = watch.factor(reg); number && !watch.may_be_hoisted(instruction))
      emit_for_claim(decoder, check_factor, *number, {compiler.reg(reg)});
  });
  if (!multiplies) return;
  for (const ptx::Operand& part : instruction.operands[1].elements) {
    if (part.kind == OperandKind::reg)
      emit_for_claim(decoder, make_claim, *watch.factor(part.index), {compiler.reg(part.index)});
  }
}

}  // namespace course::sim
