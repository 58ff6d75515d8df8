// The functions that the driver gives to kernels: printf, assert, malloc and free.

#include <map>
#include <utility>

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/memory/library_call.hpp"
#include "sim/ops/memory/memory_access.hpp"
#include "sim/ops/opcodes.hpp"
#include "sim/ops/printf.hpp"

namespace course::sim {
namespace {

/// Whether a launch may print that much more.
bool may_print(const LibraryCall& call, std::size_t bytes) {
  return (call.warp.core.grid.printed_bytes += bytes) <= max_printed_bytes;
}

std::uint64_t call_vprintf(const LibraryCall& call) {
  if (call.argument(0) == 0) return -1;
  if (!may_print(call, 0)) return 0;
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
  if (may_print(call, printed.text.size())) call.warp.block.output += printed.text;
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
  if (may_print(call, text.size())) core.error_output += text;
  core.grid.fail(Fault::assertion, false);
  return 0;
}

std::uint64_t call_malloc(const LibraryCall& call) { return call.allocate(call.argument(0)); }

std::uint64_t call_aligned_malloc(const LibraryCall& call) {
  const Address address = call_malloc(call);
  if ((address & (call.argument(1) - 1)) != 0)
    throw Unsupported("so large an alignment on the device's heap");
  return address;
}

std::uint64_t call_free(const LibraryCall& call) {
  call.free(call.argument(0));
  return 0;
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
  decoder.compiler().program().communicates |= found->second.uses_heap;
  emit_call_of(decoder, found->second.run, results, arguments,
               name == "__assertfail" ? Flow::exit : Flow::next);
  return true;
}

}  // namespace course::sim
