#include "sim/ops/memory/library_call.hpp"

#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/machine/break_rule.hpp"
#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {

void LibraryCall::report(const BrokenRule& facts) const {
  break_rule(warp, instruction, lane, facts);
}

std::string LibraryCall::text_at(Address address) const {
  std::string text;
  for (char next = 0; read_for_library(warp, instruction, lane, address++, &next, 1) && next != 0;)
    text += next;
  return text;
}

void LibraryCall::store(Address address, std::uint64_t value, std::uint32_t bytes) const {
  AddressResolver resolver(warp, instruction,
                           request_for_library(warp, lane, address, Operation::store, bytes),
                           lane_bit(lane));
  if (!resolver.next()) return;
  alignas(64) std::array<std::byte, sizeof value * warp_size> values{};
  std::memcpy(&values[std::size_t{lane} * bytes], &value, bytes);
  store_checked(warp, instruction, resolver.group, AccessKind::write, values.data());
  note_written(resolver.group);
}

Address LibraryCall::allocate(std::size_t bytes) const {
  Memory& memory = warp.core.grid.memory;
  // A GPU keeps its books in the heap. An H200 gave out from 45% to 92% of it, by the blocks' size.
  const std::size_t heap = warp.core.grid.launch.heap_bytes, sure = heap / 5 * 2;
  const std::size_t before = memory.heap_in_use(), after = before + bytes;
  if (bytes >= heap || after > heap) return 0;
  const Allocation* block =
      memory.allocate(bytes, MemoryKind::heap, [where = location()] { return where; });
  if (block == nullptr) return 0;
  if (before <= sure && after > sure) {
    report({Rule::heap_nearly_full, static_cast<std::int64_t>(after),
            static_cast<std::int64_t>(heap)});
  }
  return block->address;
}

void LibraryCall::free(Address address) const {
  if (address == 0) return;
  Memory& memory = warp.core.grid.memory;
  Allocation* block = memory.find(address);
  if (block == nullptr || block->kind != MemoryKind::heap || block->address != address ||
      block->freed) {
    return warp.report(
        instruction, lane,
        BadAccess{
            .why = BadAccess::Why::bad_free, .place = {.allocation = block}, .address = address});
  }
  warp.core.observers.free(warp, instruction, lane, *block);
  memory.free(*block, [where = location()] { return where; });
  warp.core.pattern_cache.invalidate();
}

void emit_call_of(Decoder& decoder, Handler run, const ptx::Operand* results,
                  const ptx::Operand* arguments, Flow flow, std::uint32_t options) {
  FunctionCompiler& compiler = decoder.compiler();
  const auto type_of = [&](const ptx::Operand& parameter) {
    return compiler.frame_range(parameter).bytes == 8 ? ptx::Type::b64 : ptx::Type::b32;
  };
  const auto place_of = [&](const ptx::Operand& parameter) {
    return Pointer{decoder.source(parameter, ptx::Type::u64), ptx::Space::param};
  };
  std::vector<Slot> values;
  for (std::size_t index = 0; arguments != nullptr && index < arguments->elements.size(); ++index) {
    ptx::Operand part = arguments->elements[index];
    const ptx::Type type = type_of(part);
    const auto step = static_cast<std::int64_t>(ptx::size_of(type));
    for (const std::int64_t end = compiler.frame_range(part).bytes; part.offset < end;
         part.offset += step)
      emit_load(decoder, {values.emplace_back(decoder.temporary(type))}, type, place_of(part));
  }
  const ptx::Operand* result =
      results != nullptr && !results->elements.empty() ? results->elements.data() : nullptr;
  const ptx::Type type = result != nullptr ? type_of(*result) : ptx::Type::b32;
  const Slot returned = decoder.temporary(type);
  Instruction& call = decoder.emit(run, {returned}, values);
  call.taint_rule = TaintRule::use;
  call.target = compiler.program().pattern_cache_entries++;
  call.counter = CounterKind::library_call;
  call.flow = flow;
  call.options = options;
  if (result != nullptr) emit_store(decoder, {returned}, type, place_of(*result));
}

}  // namespace course::sim
