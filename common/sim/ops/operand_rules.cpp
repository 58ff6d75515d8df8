#include "sim/ops/operand_rules.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/break_rule.hpp"
#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {
namespace {

struct Breach {
  BrokenRule facts;
  Fault fault = Fault::none;
};
using Verdict = std::optional<Breach>;
using Judge = Verdict (*)(std::uint32_t);

/// CUDA's intrinsics put 32 less the width in the operand's second byte and above.
Verdict judge_shuffle_width(std::uint32_t packed) {
  const int width = 32 - (static_cast<std::int32_t>(packed) >> 8);
  if (width > 0 && width <= 32 && std::has_single_bit(static_cast<unsigned>(width))) return {};
  return Breach{{width % 32 == 0 ? Rule::shuffle_width_tolerated : Rule::shuffle_width, width}};
}

Verdict judge_barrier_number(std::uint32_t number) {
  if (number < 16) return {};
  return Breach{{Rule::barrier_number, number}};
}

/// A wait for 0 threads is a wait for the whole block.
template <bool Waits>
Verdict judge_barrier_threads(std::uint32_t threads) {
  if (threads % warp_size == 0 && (Waits || threads != 0)) return {};
  return Breach{{Rule::barrier_threads, threads}, Fault::illegal_instruction};
}

Verdict judge_mbarrier_count(std::uint32_t count) {
  if (count >= 1 && count <= largest_mbarrier_count) return {};
  return Breach{{Rule::mbarrier_count, count, largest_mbarrier_count}};
}

Verdict judge_mbarrier_bytes(std::uint32_t bytes) {
  if (bytes <= largest_mbarrier_count) return {};
  return Breach{{Rule::mbarrier_bytes, bytes, largest_mbarrier_count}, Fault::trap};
}

/// The lanes in which a source has been set. The instruction itself reports the others.
LaneMask lanes_with_value(const Warp& warp, Slot source, LaneMask lanes) {
  return lanes & ~warp.taint.lanes(source);
}

template <Judge Rules>
void check_operand(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const std::uint32_t* values = warp.read<std::uint32_t>(instruction.source(0));
  // Nearly always all lanes agree, so each run of equal values is judged once.
  for (lanes = lanes_with_value(warp, instruction.source(0), lanes); lanes != 0;) {
    const unsigned first = first_lane(lanes);
    if (const Verdict breach = Rules(values[first]))
      return break_rule(warp, instruction, first, breach->facts, breach->fault);
    lanes &= lanes_where([&](unsigned lane) { return values[lane] != values[first]; });
  }
}

/// Whether a slot holds the same right value in every lane of every launch.
bool is_known_right(const Program& program, Slot slot, Judge rules) {
  if (!slot.constant ||
      std::ranges::any_of(program.launch_constants, [&](const LaunchConstant& constant) {
        return constant.slot.offset == slot.offset;
      }))
    return false;
  Lanes<std::uint32_t> values;
  std::memcpy(values.data(), &program.constants[slot.offset], sizeof values);
  return std::ranges::none_of(values,
                              [&](std::uint32_t value) { return rules(value).has_value(); });
}

template <Judge Rules>
void emit_check(Decoder& decoder, std::size_t index) {
  const Slot value = decoder.source(index, ptx::Type::u32);
  if (!is_known_right(decoder.compiler().program(), value, Rules))
    decoder.emit(check_operand<Rules>, {}, {value}).taint_rule = TaintRule::custom;
}

/// PTX allows any mask of lanes where CUDA's intrinsics allow only a width.
bool is_from_shuffle_intrinsic(const Decoder& decoder) {
  const int position = decoder.instruction().position;
  if (position < 0) return false;
  const FunctionCompiler& compiler = decoder.compiler();
  const std::string& file = compiler.module().files[compiler.function().positions[position].file];
  return file.ends_with("/sm_30_intrinsics.hpp") || file.ends_with("/cuda_fp16.hpp") ||
         file.ends_with("/cuda_bf16.hpp");
}

void check_barrier(Decoder& decoder) {
  if (decoder.has("warp") || decoder.has("cluster")) return;
  const std::size_t reduces = decoder.has("red") ? 1 : 0;
  emit_check<judge_barrier_number>(decoder, reduces);
  if (decoder.operand_count() <= 1 + 2 * reduces) return;
  if (decoder.has("arrive")) {
    emit_check<judge_barrier_threads<false>>(decoder, 1);
  } else {
    emit_check<judge_barrier_threads<true>>(decoder, reduces + 1);
  }
}

void check_mbarrier(Decoder& decoder) {
  if (decoder.has("init")) emit_check<judge_mbarrier_count>(decoder, 1);
  if (decoder.has("expect_tx") || decoder.has("complete_tx")) {
    const bool arrives = decoder.has("arrive") || decoder.has("arrive_drop");
    emit_check<judge_mbarrier_bytes>(decoder, arrives ? 2 : 1);
  }
}

/// Sources: where from, and how many bytes to read. The options are the size of the copy. A whole
/// copy is an ordinary access, whose alignment is checked there.
void check_partial_copy(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const std::uint32_t bytes = instruction.options;
  const std::uint32_t* sizes = warp.read<std::uint32_t>(instruction.source(1));
  lanes &= lanes_where([&](unsigned lane) { return sizes[lane] != 0 && sizes[lane] != bytes; });
  for_each_lane(lanes_with_value(warp, instruction.source(1), lanes), [&](unsigned lane) {
    const std::uint32_t skew = (warp.get(instruction.source(0), lane) + instruction.offset) % bytes;
    if (sizes[lane] > bytes) {
      break_rule(warp, instruction, lane,
                 {Rule::copy_source_size, static_cast<std::int32_t>(sizes[lane]), bytes});
    } else if (skew != 0) {
      break_rule(warp, instruction, lane, {Rule::copy_source_start, skew, bytes});
    }
  });
}

void emit_address_check(Decoder& decoder, Handler check, std::size_t index,
                        std::vector<Slot> sources = {}, std::uint32_t options = 0) {
  const Displaced address = decode_address(decoder, decoder.operand(index), Space::generic);
  sources.insert(sources.begin(), address.base);
  Instruction& emitted = decoder.emit(check, {}, sources);
  emitted.offset = address.offset;
  emitted.options = options;
  emitted.taint_rule = TaintRule::custom;
}

void check_copy(Decoder& decoder) {
  if (decoder.operand_count() <= (decoder.has("L2::cache_hint") ? 4 : 3)) return;
  const std::uint64_t bytes = decoder.operand(2).bits;
  const ptx::Operand& size = decoder.operand(3);
  const bool is_predicate =
      size.kind == ptx::Operand::Kind::reg && decoder.compiler().reg(size.index).predicate;
  const bool is_whole = size.kind == ptx::Operand::Kind::integer && size.bits == bytes;
  if (is_predicate || is_whole || bytes == 0 || bytes > 16) return;
  emit_address_check(decoder, check_partial_copy, 1, {decoder.source(size, ptx::Type::u32)}, bytes);
}

void check_vector_atomic(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  for_each_lane(lanes_with_value(warp, instruction.source(0), lanes), [&](unsigned lane) {
    if (space_of(warp.get(instruction.source(0), lane)) != Space::global)
      break_rule(warp, instruction, lane, {Rule::vector_atomic_not_global});
  });
}

}  // namespace

void emit_operand_checks(Decoder& decoder) {
  const std::string_view opcode = decoder.instruction().opcode;
  if (opcode == "shfl") {
    if (is_from_shuffle_intrinsic(decoder)) emit_check<judge_shuffle_width>(decoder, 3);
  } else if (opcode == "bar" || opcode == "barrier") {
    check_barrier(decoder);
  } else if (opcode == "mbarrier") {
    check_mbarrier(decoder);
  } else if (opcode == "cp") {
    check_copy(decoder);
  } else if ((opcode == "atom" || opcode == "red") && !decoder.has("global") &&
             (decoder.has("v2") || decoder.has("v4") || decoder.has("v8"))) {
    emit_address_check(decoder, check_vector_atomic, opcode == "atom" ? 1 : 0);
  }
}

}  // namespace course::sim
