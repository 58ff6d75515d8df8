#include "sim/ops/memory/load_store.hpp"

#include "sim/compile/function_compiler.hpp"

namespace course::sim {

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
         !options.checked_by_atomic && options.space != Space::local &&
         options.space != Space::param && decoder.compiler().has_fixed_site();
}

Request request_of(const Instruction& instruction, Operation operation, std::uint32_t bytes) {
  const MemoryOptions options = memory_options(instruction);
  return {instruction.source(0), options.space, operation, bytes,
          options.strength != Strength::plain};
}

bool is_signal(const Program& program, MemoryOptions options, AccessGroup group) {
  if (options.strength != Strength::is_volatile) return options.strength == Strength::atomic;
  return group.region().place.space == Space::shared ? program.signals_in_shared
                                                     : program.signals_in_global;
}

}  // namespace course::sim
