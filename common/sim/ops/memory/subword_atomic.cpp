#include "sim/ops/memory/subword_atomic.hpp"

#include <algorithm>

#include "sim/checks/races.hpp"
#include "sim/checks/taint_propagation.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/compile/operands.hpp"
#include "sim/compile/source_lines.hpp"
#include "sim/ops/memory/load_store.hpp"
#include "sim/ops/memory/ordering.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

/// MemoryOptions::operation: what the instruction's first source points to. With -G, the program's
/// own pointer has been rounded down in another function.
enum class PointsTo : std::uint8_t { own_byte, word };

/// One lane's word. Its bytes outside the region read as zeros.
class EnclosingWord {
 public:
  EnclosingWord(const Instruction& instruction, Warp& warp, unsigned lane)
      : instruction_(instruction),
        warp_(warp),
        options_(memory_options(instruction)),
        lane_(lane),
        bytes_(ptx::size_of(options_.type)),
        pointer_(warp.get(instruction.source(0), lane)),
        start_(pointer_ - (pointer_ + instruction.offset) % bytes_) {}

  std::uint32_t load() {
    std::uint32_t value = 0;
    at(pointer_, Operation::load, [&](AccessGroup group) {
      const Region& region = group.region();
      for (std::uint32_t byte = 0; byte < bytes_; ++byte) {
        const std::uint32_t offset = group.offset(lane_) + (start_ + byte - pointer_);
        if (offset >= region.bytes) continue;
        value |= std::to_integer<std::uint32_t>(region.data[offset]) << 8 * byte;
        inside_ |= 1U << byte;
      }
      if (knows_own_byte()) return check_signal_load(warp_, instruction_, group);
      note_observed(warp_, instruction_, group, group.lanes(), true);
      read_signals(warp_, group, group.lanes(),
                   {.scope = options_.scope, .orders = options_.acquires});
    });
    return value;
  }

  /// Replaces the value that load() gave.
  void replace(std::uint32_t old, std::uint32_t value) {
    for (std::uint32_t byte = 0; byte < bytes_; ++byte) {
      const bool changes = ((old ^ value) >> 8 * byte & 0xff) != 0;
      if (!changes && (inside_ >> byte & 1) == 0) continue;
      at(start_ + byte, Operation::atomic, [&](AccessGroup group) {
        // The library's store of a byte may leave it as it was, and must still make it set.
        note_written(group);
        if (!changes && (!knows_own_byte() || start_ + byte != pointer_)) return;
        check_access(warp_, instruction_, group, atomic_kind(options_, false));
        group.region().data[group.offset(lane_)] = static_cast<std::byte>(value >> 8 * byte);
        note_observed(warp_, instruction_, group, group.lanes(), true);
      });
    }
    at(pointer_, Operation::atomic, [&](AccessGroup group) {
      write_signals(warp_, group, group.lanes(),
                    {.scope = options_.scope, .orders = options_.releases, .continues = true});
      warp_.block.signalled |= group.region().place.space == Space::global;
    });
    warp_.core.changes += old != value ? 1 : 0;
  }

 private:
  [[nodiscard]] bool knows_own_byte() const {
    return static_cast<PointsTo>(options_.operation) == PointsTo::own_byte;
  }

  template <class Visit>
  void at(Address address, Operation operation, Visit visit) {
    warp_.set(fixed::scratch(0), lane_, address);
    warp_.taint.clear(fixed::scratch(0), all_lanes);
    AddressResolver resolver(warp_, instruction_,
                             {fixed::scratch(0), options_.space, operation, 1, true},
                             lane_bit(lane_));
    if (resolver.next()) visit(resolver.group);
  }

  const Instruction& instruction_;
  Warp& warp_;
  const MemoryOptions options_;
  const unsigned lane_;
  const std::uint32_t bytes_;
  const Address pointer_, start_;
  unsigned inside_ = 0;  ///< A bit for each byte that lies in the region.
};

/// Sources: the pointer and, for a swap, the expected and the new value.
void access_enclosing_word(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  for (unsigned source = 0; source < instruction.sources && warp.taint.any(); ++source)
    check_taint(warp, instruction, instruction.source(source), lanes);
  for_each_lane(lanes, [&](unsigned lane) {
    EnclosingWord word(instruction, warp, lane);
    const std::uint32_t old = word.load();
    if (instruction.sources > 1 && old == warp.get(instruction.source(1), lane))
      word.replace(old, warp.get(instruction.source(2), lane));
    warp.set(instruction.result(), lane, old);
  });
  warp.taint.clear_results(instruction, lanes);
  warp.polled = true;
}

/// The pointer that an `and` has rounded down to give this address, or null.
const ptx::Operand* unrounded(const Dataflow& dataflow, const ptx::Operand& address) {
  const ptx::Operand& base = address.elements[0];
  const ptx::Instruction* mask =
      base.kind == OperandKind::reg ? dataflow.definition(base.index) : nullptr;
  if (mask == nullptr || mask->opcode != "and" || mask->operands.size() != 3 || address.offset != 0)
    return nullptr;
  const ptx::Operand &pointer = mask->operands[1], &bits = mask->operands[2];
  const bool rounds = bits.kind == OperandKind::integer && (~bits.bits == 1 || ~bits.bits == 3);
  return rounds && pointer.kind == OperandKind::reg ? &pointer : nullptr;
}

/// With -G nothing is inlined, so all that shows is that the kernel has such atomics somewhere.
bool calls_subword_functions(const FunctionCompiler& compiler) {
  return std::ranges::any_of(compiler.builder().functions(), [](const Symbol& callee) {
    const std::string& name = callee.function->name;
    return support::contains(name, "__atomic_cuda_operand_tag") &&
           (support::contains(name, "Lm8E") || support::contains(name, "Lm16E"));
  });
}

bool try_emit_subword(Decoder& decoder, MemoryOptions options, std::size_t values) {
  const FunctionCompiler& compiler = decoder.compiler();
  const ptx::Operand& address = decoder.operand(1);
  const std::size_t bytes = ptx::size_of(options.type);
  if (options.strength != Strength::atomic || options.space != Space::generic ||
      (bytes != 2 && bytes != 4) || address.elements.size() != 1 ||
      !compiler.lines().site_of(decoder.instruction().position).library)
    return false;
  const ptx::Operand* pointer = unrounded(compiler.dataflow(), address);
  if (pointer == nullptr && !calls_subword_functions(compiler)) return false;
  // A register that is written twice may have moved on since it was rounded.
  const bool is_known =
      pointer != nullptr && compiler.dataflow().definition(pointer->index) != nullptr;
  options.operation = static_cast<std::uint8_t>(is_known ? PointsTo::own_byte : PointsTo::word);
  const Displaced from = is_known ? Displaced{decoder.source(*pointer, ptx::Type::u64)}
                                  : decode_address(decoder, address, options.space);
  std::vector<Slot> sources;
  for (std::size_t value = 0; value < values; ++value)
    sources.push_back(decoder.source(2 + value, options.type));
  emit_access(decoder, access_enclosing_word, {decoder.result(0, options.type)}, from, sources,
              options);
  decoder.compiler().program().communicates = true;
  return true;
}

}  // namespace

bool try_emit_subword_load(Decoder& decoder, MemoryOptions options) {
  return try_emit_subword(decoder, options, 0);
}

bool try_emit_subword_swap(Decoder& decoder, MemoryOptions options) {
  return try_emit_subword(decoder, options, 2);
}

}  // namespace course::sim
