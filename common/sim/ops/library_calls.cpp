// The functions that the driver gives to kernels: printf, assert, malloc and free.

#include <map>
#include <utility>

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/machine/break_rule.hpp"
#include "sim/ops/memory/memory_access.hpp"
#include "sim/ops/opcodes.hpp"
#include "sim/ops/printf.hpp"

namespace course::sim {
namespace {

/// One lane's call.
struct LibraryCall {
  const Instruction& instruction;
  Warp& warp;
  unsigned lane;

  [[nodiscard]] std::uint64_t argument(unsigned index) const {
    return warp.get(instruction.source(index), lane);
  }
  [[nodiscard]] const Location& location() const {
    return warp.program.sites[warp.site(instruction, lane)].location;
  }

  [[nodiscard]] std::string text_at(Address address) const {
    std::string text;
    for (char next = 0;
         read_for_library(warp, instruction, lane, address++, &next, 1) && next != 0;)
      text += next;
    return text;
  }
  void report(const BrokenRule& facts) const { break_rule(warp, instruction, lane, facts); }
  /// Whether a launch may print that much more.
  [[nodiscard]] bool may_print(std::size_t bytes) const {
    return (warp.core.grid.printed_bytes += bytes) <= max_printed_bytes;
  }
};

std::uint64_t call_vprintf(const LibraryCall& call) {
  if (call.argument(0) == 0) return -1;
  if (!call.may_print(0)) return 0;
  Address next = call.argument(1);
  const auto next_argument = [&](std::uint32_t bytes) {
    std::uint64_t value = 0;
    next = align_up(next, bytes);
    if (next != 0)
      read_for_library(call.warp, call.instruction, call.lane, std::exchange(next, next + bytes),
                       &value, bytes);
    return value;
  };
  const Printed printed =
      format_printf(call.text_at(call.argument(0)),
                    {next_argument, [&](Address address) { return call.text_at(address); }});
  if (!printed.host_only.empty()) {
    call.report({.rule = Rule::printf_conversion, .text = printed.host_only});
  } else if (printed.arguments > max_printf_arguments) {
    call.report({Rule::printf_arguments, printed.arguments, max_printf_arguments});
  }
  if (call.may_print(printed.text.size())) call.warp.block.output += printed.text;
  ++call.warp.core.changes;
  return std::min(printed.arguments, max_printf_arguments);
}

std::string bracketed(const Dim3& at) {
  return '[' + std::to_string(at.x) + ',' + std::to_string(at.y) + ',' + std::to_string(at.z) + ']';
}

std::uint64_t call_assertfail(const LibraryCall& call) {
  Core& core = call.warp.core;
  const std::string text =
      call.text_at(call.argument(1)) + ':' + std::to_string(call.argument(2)) + ": " +
      call.text_at(call.argument(3)) + ": block: " + bracketed(call.warp.block.position) +
      ", thread: " + bracketed(core.grid.launch.block.position(call.warp.thread(call.lane))) +
      " Assertion `" + call.text_at(call.argument(0)) + "` failed.\n";
  if (call.may_print(text.size())) core.error_output += text;
  core.grid.fail(Fault::assertion, false);
  return 0;
}

std::uint64_t call_malloc(const LibraryCall& call) {
  Grid& grid = call.warp.core.grid;
  // A GPU keeps its books in the heap. An H200 gave out from 45% to 92% of it, by the blocks' size.
  const std::size_t bytes = call.argument(0), heap = grid.launch.heap_bytes, sure = heap / 5 * 2;
  const Allocation* allocation = bytes < heap ? grid.allocate(bytes, call.location()) : nullptr;
  if (allocation == nullptr) return 0;
  if (grid.heap_in_use() > sure && grid.heap_in_use() - bytes <= sure) {
    call.report({Rule::heap_nearly_full, static_cast<std::int64_t>(grid.heap_in_use()),
                 static_cast<std::int64_t>(heap)});
  }
  return allocation->address;
}

std::uint64_t call_aligned_malloc(const LibraryCall& call) {
  const Address address = call_malloc(call);
  if ((address & (call.argument(1) - 1)) != 0)
    throw Unsupported("so large an alignment on the device's heap");
  return address;
}

std::uint64_t call_free(const LibraryCall& call) {
  const Address address = call.argument(0);
  if (address == 0) return 0;
  Grid& grid = call.warp.core.grid;
  Allocation* allocation = grid.memory.find(address);
  if (allocation != nullptr && allocation->kind == MemoryKind::heap &&
      allocation->address == address && !allocation->freed) {
    grid.free(*allocation, call.location());
    call.warp.core.pattern_cache.invalidate();
  } else {
    call.warp.report(call.instruction, call.lane,
                     BadAccess{.why = BadAccess::Why::bad_free,
                               .place = {.allocation = allocation},
                               .address = address});
  }
  return 0;
}

template <std::uint64_t (*Function)(const LibraryCall&)>
void call_library(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    registers.set(instruction.result(), lane, Function({instruction, warp_of(registers), lane}));
  });
}

struct LibraryFunction {
  Handler run;
  std::size_t arguments;
  bool uses_heap = false;
};

}  // namespace

bool emit_library_call(Decoder& decoder, std::string_view name, const ptx::Operand* results,
                       const ptx::Operand* arguments) {
  static const std::map<std::string_view, LibraryFunction> functions{
      {"vprintf", {call_library<call_vprintf>, 2}},
      {"__assertfail", {call_library<call_assertfail>, 5}},
      {"malloc", {call_library<call_malloc>, 1, true}},
      {"__cuda_syscall_aligned_malloc", {call_library<call_aligned_malloc>, 2, true}},
      {"free", {call_library<call_free>, 1, true}}};
  const auto found = functions.find(name);
  if (found == functions.end() || arguments == nullptr ||
      arguments->elements.size() != found->second.arguments)
    return false;
  FunctionCompiler& compiler = decoder.compiler();
  compiler.program().communicates |= found->second.uses_heap;

  const auto type_of = [&](const ptx::Operand& parameter) {
    return compiler.frame_range(parameter).bytes == 8 ? ptx::Type::b64 : ptx::Type::b32;
  };
  const auto place_of = [&](const ptx::Operand& parameter) {
    return Pointer{decoder.source(parameter, ptx::Type::u64), ptx::Space::param};
  };
  std::vector<Slot> values;
  for (const ptx::Operand& argument : arguments->elements) {
    emit_load(decoder, {values.emplace_back(decoder.temporary(type_of(argument)))},
              type_of(argument), place_of(argument));
  }
  const ptx::Operand* result =
      results != nullptr && !results->elements.empty() ? results->elements.data() : nullptr;
  const ptx::Type type = result != nullptr ? type_of(*result) : ptx::Type::b32;
  const Slot returned = decoder.temporary(type);
  Instruction& call = decoder.emit(found->second.run, {returned}, values);
  call.taint_rule = TaintRule::use;
  call.target = compiler.program().pattern_cache_entries++;
  if (name == "__assertfail") call.flow = Flow::exit;
  if (result != nullptr) emit_store(decoder, {returned}, type, place_of(*result));
  return true;
}

}  // namespace course::sim
