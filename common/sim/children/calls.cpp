#include "sim/children/calls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/children/runtime_call.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// Instruction::options of a call.
struct CallOptions {
  std::uint16_t function = 0;  ///< Index into all_functions().
  std::uint16_t has_per_thread_default = 0;
};

const std::vector<RuntimeFunction>& all_functions() {
  static const std::vector<RuntimeFunction> all = [] {
    std::vector<RuntimeFunction> joined;
    for (const auto some : {stream_functions(), device_functions()})
      joined.insert(joined.end(), some.begin(), some.end());
    return joined;
  }();
  return all;
}

std::uint64_t call_runtime(const LibraryCall& library_call) {
  Family* family = library_call.warp.core.grid.launch.family;
  if (family == nullptr) throw Unsupported("the device runtime in a launch that has no GPU");
  const auto options = std::bit_cast<CallOptions>(library_call.instruction.options);
  const RuntimeFunction& function = all_functions()[options.function];
  RuntimeCall call{library_call, *family, options.has_per_thread_default != 0};
  try {
    return function.run(call);
  } catch (CallFailure& failure) {
    const RuntimeError code = failure.code;
    FailedCalls& failed = family->grid().failed_calls;
    const bool is_launch = function.name.starts_with("Launch");
    const std::string subject = call.launches != nullptr ? "the launch of " + call.launches->name
                                : is_launch              ? "a launch"
                                                         : fmt::format("cuda{}", function.name);
    failed.add(call.caller(), subject, std::move(failure), call.launches != nullptr);
    if (function.trait != RuntimeFunction::Trait::keeps_last_error)
      failed.set_last_error(call.caller(), code);
    return static_cast<std::uint64_t>(code);
  }
}

}  // namespace

std::uint64_t RuntimeCall::handle(unsigned index) const {
  if (family.grid().streams.is_destroyed(argument(index))) {
    family.report(*this, FindingKind::api_error,
                  "a kernel uses a stream or an event that it has destroyed",
                  "used it. A GPU may accept it, or may have given it to another thread.",
                  "Destroy it after its last use. Work that is queued by then still runs.");
  }
  return argument(index);
}

std::uint64_t RuntimeCall::stream(unsigned index) const {
  const std::uint64_t given = handle(index);
  family.grid().streams.require_stream(given);
  return given == GridStreams::null_stream && has_per_thread_default
             ? GridStreams::per_thread_stream
             : given;
}

const Kernel& RuntimeCall::kernel(unsigned index) const {
  if (const Kernel* found = family.services.kernel_at(argument(index))) return *found;
  family.report(*this, FindingKind::invalid_pointer,
                "a kernel uses a pointer that is not that of a kernel in device code",
                fmt::format("used the address {:#x}.", argument(index)),
                "The address that a kernel has in host code means nothing on the GPU. Take the "
                "address in device code, as in the initializer of a __device__ variable.");
  throw Abort{Fault::illegal_address};
}

bool emit_runtime_call(Decoder& decoder, std::string_view name, const ptx::Operand* results,
                       const ptx::Operand* arguments) {
  constexpr std::string_view prefix = "__cudaCDP2", per_thread = "_ptsz";
  if (!name.starts_with(prefix)) {
    if (!name.starts_with("cuda") && !name.starts_with("__cudaDevice")) return false;
    const bool is_graph_call = name.find("Graph") != name.npos;
    throw CannotDecode{fmt::format(
        "{} in a kernel{}", name,
        is_graph_call ? "" : ", which is not part of CUDA 12's dynamic parallelism (CDP2)")};
  }
  name.remove_prefix(prefix.size());
  const bool has_per_thread_default = name.ends_with(per_thread);
  if (has_per_thread_default) name.remove_suffix(per_thread.size());
  const std::vector<RuntimeFunction>& functions = all_functions();
  const auto found = std::ranges::find(functions, name, &RuntimeFunction::name);
  if (found == functions.end() ||
      found->arguments != (arguments != nullptr ? arguments->elements.size() : 0))
    throw CannotDecode{fmt::format("cuda{} in a kernel", name)};

  Program& program = decoder.compiler().program();
  program.calls_runtime = program.communicates = true;
  if (found->trait == RuntimeFunction::Trait::queues_work)
    program.queues_work = program.host_sharing.loads_pointers = true;
  const CallOptions options{static_cast<std::uint16_t>(found - functions.begin()),
                            has_per_thread_default};
  emit_call_of(decoder, call_library<call_runtime>, results, arguments, Flow::next,
               std::bit_cast<std::uint32_t>(options));
  return true;
}

}  // namespace course::sim
