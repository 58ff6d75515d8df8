#include "sim/ops/memory/load_store.hpp"

#include <algorithm>

#include "sim/checks/races.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/ops/memory/ordering.hpp"

namespace course::sim {
namespace {

/// Whether the access is meant to pass a signal between threads.
bool is_used_as_signal(const Program& program, MemoryOptions options, AccessGroup group) {
  if (options.strength == Strength::plain || group.region().shadow == nullptr) return false;
  if (options.strength == Strength::atomic) return true;
  return group.region().place.space == Space::shared ? program.signals_in_shared
                                                     : program.signals_in_global;
}

}  // namespace

MemoryOptions take_load_store_modifiers(Decoder& decoder) {
  MemoryOptions options = take_memory_modifiers(decoder);
  decoder.take_one_of({"v2", "v4", "v8"});
  options.type = decoder.take_type();
  if (options.type == ptx::Type::b128) options.type = ptx::Type::b64;
  options.aggregate = decoder.compiler().dataflow().moves_aggregate(decoder.instruction());
  if (options.strength != Strength::plain &&
      (options.space == Space::global || options.space == Space::generic)) {
    decoder.compiler().program().communicates = true;
  }
  if (options.strength == Strength::atomic) note_signals_in(decoder, options.space);
  return options;
}

MemoryOptions options_for(const Pointer& pointer, ptx::Type type) {
  constexpr std::array by_ptx_space{Space::global, Space::global, Space::shared, Space::local,
                                    Space::param};
  MemoryOptions options;
  if (pointer.space) options.space = by_ptx_space[static_cast<std::size_t>(*pointer.space)];
  options.type = type;
  return options;
}

void check_width(Decoder& decoder, ptx::Type type, std::size_t count) {
  const std::size_t bytes = ptx::size_of(type) * count;
  if (ptx::size_of(type) > 8 || !std::has_single_bit(bytes) || bytes > widest_access)
    decoder.unsupported();
}

bool is_plain(const Decoder& decoder, MemoryOptions options) {
  return options.strength == Strength::plain && !options.speculative &&
         !options.checked_by_atomic && !options.skips_l1 && options.space != Space::local &&
         options.space != Space::param && decoder.compiler().has_fixed_site();
}

void use_if_address_repeats(Decoder& decoder, Slot address, Handler again) {
  constexpr std::size_t farthest = 32;
  ProgramBuilder& builder = decoder.compiler().builder();
  std::vector<Instruction>& code = builder.program().code;
  Instruction& access = code.back();
  for (std::size_t back = 1; back < std::min(farthest, code.size()); ++back) {
    const std::size_t index = code.size() - 1 - back;
    const Instruction& earlier = code[index];
    if (earlier.flow != Flow::next ||
        std::ranges::count(builder.operands(index).first(earlier.results), address) != 0)
      return;
    if ((earlier.run != access.run && earlier.run != again) || earlier.target != access.target)
      continue;
    if (!earlier.guarded) access.run = again;
    return;
  }
}

Request request_of(const Instruction& instruction, Operation operation, std::uint32_t bytes) {
  const MemoryOptions options = memory_options(instruction);
  return {instruction.source(0), options.space, operation, bytes,
          options.strength != Strength::plain};
}

AccessKind plain_read_kind(MemoryOptions options) {
  return options.checked_by_atomic ? AccessKind::peek
         : options.skips_l1        ? AccessKind::uncached_read
                                   : AccessKind::read;
}

void check_signal_load(Warp& warp, const Instruction& instruction, AccessGroup group) {
  const MemoryOptions options = memory_options(instruction);
  check_access(warp, instruction, group, with_scope(AccessKind::strong_read, options.scope));
  if (!is_used_as_signal(warp.program, options, group)) return;
  note_observed(warp, instruction, group, group.lanes(), true);
  read_signals(warp, group, group.lanes(), {.scope = options.scope, .orders = options.acquires});
}

void store_and_signal(Warp& warp, const Instruction& instruction, AccessGroup group,
                      const std::byte* values) {
  const MemoryOptions options = memory_options(instruction);
  if (!is_used_as_signal(warp.program, options, group))
    return store_checked(warp, instruction, group, AccessKind::write, values);
  const AccessKind kind =
      options.strength != Strength::atomic ? AccessKind::strong_write : atomic_kind(options, false);
  store_checked(warp, instruction, group, kind, values);
  // Flags of one or two bytes share their word's clock, so none may replace it.
  write_signals(
      warp, group, group.lanes(),
      {.scope = options.scope, .orders = options.releases, .continues = group.bytes() < 4});
}

}  // namespace course::sim
