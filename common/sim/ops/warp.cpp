// Instructions that pass values between the lanes of a warp.

#include <algorithm>

#include "sim/checks/taint_propagation.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/opcodes.hpp"

namespace course::sim {
namespace {

enum class Shuffle : std::uint8_t { up, down, butterfly, index };

/// Taints a result if its source was tainted, or if the lane that it comes from took no part.
void shuffle_taint(const Instruction& instruction, Warp& warp, LaneMask lanes,
                   const Lanes<std::uint32_t>& from) {
  RegisterTaint& taint = warp.taint;
  check_taint(warp, instruction, instruction.source(1), lanes);
  LaneMask tainted = 0;
  Lanes<TaintLabel> labels;
  for_each_lane(lanes, [&](unsigned lane) {
    const LaneMask source = lane_bit(from[lane]);
    if ((lanes & source) == 0) {
      if (warp.program.sites[warp.site(instruction, lane)].library) return;
      const BadSync facts{.why = BadSync::Why::source_lane_absent,
                          .mask = static_cast<LaneMask>(warp.get(instruction.source(3), lane)),
                          .lanes = source};
      labels[lane] = warp.block.taint_sources.add({{warp.actor(instruction, lane), facts}});
    } else if ((taint.lanes(instruction.source(0)) & source) != 0) {
      labels[lane] = taint.get(instruction.source(0), from[lane]);
    } else {
      return;
    }
    tainted |= lane_bit(lane);
  });
  taint.clear_results(instruction, lanes);
  for_each_lane(tainted, [&](unsigned lane) {
    taint.mark(instruction.result(), lane_bit(lane), labels[lane]);
  });
}

template <Shuffle Mode>
void shuffle(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const Lanes<std::uint32_t> values = registers.copy_of<std::uint32_t>(instruction.source(0));
  const auto *b = registers.read<std::uint32_t>(instruction.source(1)),
             *c = registers.read<std::uint32_t>(instruction.source(2));
  alignas(64) Lanes<std::uint32_t> from;
  const LaneMask in_range = lanes_where([&](unsigned lane) {
    const int self = static_cast<int>(lane), step = static_cast<int>(b[lane] & 31),
              segment = static_cast<int>(c[lane] >> 8 & 31);
    const int bound = (self & segment) | (static_cast<int>(c[lane] & 31) & ~segment);
    const int other = Mode == Shuffle::up          ? self - step
                      : Mode == Shuffle::down      ? self + step
                      : Mode == Shuffle::butterfly ? self ^ step
                                                   : (self & segment) | (step & ~segment);
    const bool valid = Mode == Shuffle::up ? other >= bound : other <= bound;
    from[lane] = valid ? other : self;
    return valid;
  });
  Warp& warp = warp_of(registers);
  if (lanes != all_lanes || warp.taint.any()) shuffle_taint(instruction, warp, lanes, from);
  registers.assign<std::uint32_t>(instruction.result(0), lanes, [&](unsigned lane) {
    return values[from[lane]] & -(lanes >> from[lane] & 1);
  });
  registers.set_predicate(instruction.result(1), lanes, in_range);
}

/// The two results of `d|p`, of which `p` may be left out.
std::vector<Slot> value_and_predicate(Decoder& decoder) {
  const ptx::Operand& first = decoder.operand(0);
  if (first.kind != ptx::Operand::Kind::pair)
    return {decoder.result(first, ptx::Type::b32), decoder.temporary(ptx::Type::pred)};
  return {decoder.result(first.elements[0], ptx::Type::b32),
          decoder.result(first.elements[1], ptx::Type::pred)};
}

/// The mask, which is the last operand.
Slot members_of(Decoder& decoder) {
  if (!decoder.take("sync")) decoder.unsupported();
  return decoder.source(decoder.operand_count() - 1, ptx::Type::b32);
}

/// Of the instructions with a mask, PTX lets only bar.warp.sync order memory.
Instruction& emit_exchange(Decoder& decoder, Handler run, const std::vector<Slot>& results,
                           const std::vector<Slot>& sources, Slot members) {
  Instruction& emitted = decoder.emit_converged(run, results, sources, members);
  emitted.only_passes_values = true;
  return emitted;
}

void decode_shfl(Decoder& decoder) {
  constexpr std::array handlers{shuffle<Shuffle::up>, shuffle<Shuffle::down>,
                                shuffle<Shuffle::butterfly>, shuffle<Shuffle::index>};
  const auto mode = decoder.take_one_of({"up", "down", "bfly", "idx"});
  const ptx::Type type = decoder.take_type();
  if (!mode || type != ptx::Type::b32) decoder.unsupported();
  const Slot members = members_of(decoder);
  Instruction& emitted = emit_exchange(
      decoder, handlers[*mode], value_and_predicate(decoder),
      {decoder.source(1, type), decoder.source(2, type), decoder.source(3, type), members},
      members);
  emitted.taint_rule = TaintRule::custom;
  emitted.counter = CounterKind::shuffle;
}

void give_all(Registers& registers, Slot result, LaneMask lanes, std::uint32_t value) {
  if (result.predicate) return registers.set_predicate(result, lanes, value != 0 ? all_lanes : 0);
  registers.assign<std::uint32_t>(result, lanes, [&](unsigned) { return value; });
}

void vote(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const LaneMask yes = registers.test(instruction.source(0)) & lanes;
  const std::array<std::uint32_t, 4> all_any_uniform_ballot{yes == lanes, yes != 0,
                                                            yes == 0 || yes == lanes, yes};
  give_all(registers, instruction.result(), lanes, all_any_uniform_ballot[instruction.options]);
}

void decode_vote(Decoder& decoder) {
  const auto mode = decoder.take_one_of({"all", "any", "uni", "ballot"});
  if (!mode) decoder.unsupported();
  decoder.take_type();
  const Slot result = decoder.result(0, *mode == 3 ? ptx::Type::b32 : ptx::Type::pred),
             choice = decoder.source(1, ptx::Type::pred);
  // The old form without a mask is how CUDA's own headers once asked for the active lanes.
  Instruction& emitted = decoder.has("sync")
                             ? emit_exchange(decoder, vote, {result}, {choice}, members_of(decoder))
                             : decoder.emit(vote, {result}, {choice});
  emitted.options = *mode;
}

void match(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Lanes<std::uint32_t> alike{};
  for_each_lane(lanes, [&](unsigned lane) {
    for_each_lane(lanes, [&](unsigned other) {
      if (registers.get(instruction.source(0), lane) == registers.get(instruction.source(0), other))
        alike[lane] |= lane_bit(other);
    });
  });
  const bool all_alike = std::ranges::count(alike, lanes) > 0, needs_all = instruction.options != 0;
  registers.assign<std::uint32_t>(instruction.result(0), lanes, [&](unsigned lane) {
    return needs_all && !all_alike ? 0 : alike[lane];
  });
  give_all(registers, instruction.result(1), lanes, all_alike ? 1 : 0);
}

void decode_match(Decoder& decoder) {
  const auto mode = decoder.take_one_of({"any", "all"});
  if (!mode) decoder.unsupported();
  const Slot value = decoder.source(1, decoder.take_type());
  emit_exchange(decoder, match, value_and_predicate(decoder), {value}, members_of(decoder))
      .options = *mode;
}

enum class Reduction : std::uint8_t { add, min, max, bit_and, bit_or, bit_xor };

void reduce(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const std::uint32_t* values = registers.read<std::uint32_t>(instruction.source(0));
  // Flipping the sign bit makes signed values compare as unsigned ones.
  const auto flip = static_cast<std::uint32_t>(instruction.offset);
  std::uint32_t total = values[first_lane(lanes)];
  for_each_lane(lanes & (lanes - 1), [&](unsigned lane) {
    const std::uint32_t value = values[lane];
    switch (static_cast<Reduction>(instruction.options)) {
      case Reduction::add:
        total += value;
        break;
      case Reduction::min:
        total = std::min(total ^ flip, value ^ flip) ^ flip;
        break;
      case Reduction::max:
        total = std::max(total ^ flip, value ^ flip) ^ flip;
        break;
      case Reduction::bit_and:
        total &= value;
        break;
      case Reduction::bit_or:
        total |= value;
        break;
      case Reduction::bit_xor:
        total ^= value;
        break;
    }
  });
  give_all(registers, instruction.result(), lanes, total);
}

void decode_redux(Decoder& decoder) {
  const auto operation = decoder.take_one_of({"add", "min", "max", "and", "or", "xor"});
  const ptx::Type type = decoder.take_type();
  if (!operation || ptx::size_of(type) != 4 || type == ptx::Type::f32) decoder.unsupported();
  Instruction& emitted = emit_exchange(decoder, reduce, {decoder.result(0, type)},
                                       {decoder.source(1, type)}, members_of(decoder));
  emitted.options = *operation;
  emitted.offset = type == ptx::Type::s32 ? INT32_MIN : 0;
  emitted.taint_rule = TaintRule::use;
  emitted.counter = CounterKind::shuffle;
}

void active_mask(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  give_all(registers, instruction.result(), lanes, lanes);
}

void decode_activemask(Decoder& decoder) {
  decoder.take_type();
  decoder.emit(active_mask, {decoder.result(0, ptx::Type::b32)}, {});
}

void elect(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  give_all(registers, instruction.result(0), lanes, first_lane(lanes));
  registers.set_predicate(instruction.result(1), lanes, lane_bit(first_lane(lanes)));
}

void decode_elect(Decoder& decoder) {
  emit_exchange(decoder, elect, value_and_predicate(decoder), {}, members_of(decoder));
}

}  // namespace

void add_warp_opcodes(OpcodeTable& table) {
  table.insert({{"shfl", decode_shfl},
                {"vote", decode_vote},
                {"match", decode_match},
                {"redux", decode_redux},
                {"activemask", decode_activemask},
                {"elect", decode_elect}});
}

}  // namespace course::sim
