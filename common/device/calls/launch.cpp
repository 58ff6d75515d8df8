#include "device/calls/launch.hpp"

#include "binary/names.hpp"
#include "device/host/pageable.hpp"
#include "device/work/launch_shape.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <cstring>

namespace course::device {
namespace {

bool is_host_address(ApiCall& call, const void* pointer) {
  const sim::Address address = address_of(pointer);
  return !call.device.memory.is_device_address(address) && is_mapped(address);
}

/// Each entry must point to an argument. NVIDIA's runtime crashes on one that does not.
void check_argument_addresses(ApiCall& call, const sim::Kernel& kernel, void** arguments) {
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (is_host_address(call, arguments[i])) continue;
    call.report_mistake(
        {sim::FindingKind::invalid_pointer,
         fmt::format("args[{}] for the kernel {} is not the address of the argument", i,
                     kernel.name),
         {},
         call.device.memory.is_device_address(address_of(arguments[i]))
             ? "It is a device pointer, which is the argument's value."
             : fmt::format("It is {}, which may be the argument's value. The kernel takes {}.",
                           address_of(arguments[i]),
                           support::counted(kernel.parameters.size(), "argument")),
         "Each entry points to a host variable that holds one argument, pointers too: "
         "void* args[] = {&data, &n}."},
        true);
  }
}

void unpack_arguments(ApiCall& call, KernelTask& task, std::span<const std::byte> packed) {
  const sim::Kernel& code = *task.kernel.code;
  if (code.parameters.empty()) return;
  const std::size_t needed = code.parameters.back().offset + code.parameters.back().bytes;
  const std::string sizes =
      fmt::format("The buffer has {} bytes, and the kernel's {} take {}.", packed.size(),
                  support::counted(code.parameters.size(), "parameter"), needed);
  const char* const cure =
      "Put each argument at the next multiple of its alignment, and end the size with the last. "
      "The sizeof of a struct may count padding after that.";
  if (packed.empty()) fail(Error::invalid_value, sizes, cure);
  if (packed.size() > needed) {
    throw Failure{.code = Error::launch_out_of_resources,
                  .why = sizes,
                  .cure = cure,
                  .is_never_expected = true};
  }
  task.arguments.resize(code.parameter_bytes);
  require(read_if_readable(address_of(packed.data()), task.arguments.data(), packed.size()),
          "The pointer to the buffer of arguments is null, or leads nowhere.");
  if (packed.size() == needed) return;
  call.report_mistake({sim::FindingKind::out_of_bounds,
                       fmt::format("the kernel {} gets only a part of its arguments", code.name),
                       {},
                       sizes + " A GPU gives no error, and leaves the rest undefined.",
                       cure},
                      false);
}

/// A module's kernels run only in its context. Other code runs in any, with variables for each.
void check_context(Device& device, Library& library) {
  ContextHandle context = device.contexts.entered();
  if (library.context != nullptr && library.context != context) {
    fail(Error::invalid_resource_handle,
         "The kernel's module was loaded in another context than that of the launch.",
         "Make that context current and use a stream of its own, or load the module in each.");
  }
  ContextHandle before = std::exchange(library.launched_in, context);
  if (before == nullptr || before == context) return;
  for (const sim::Allocation* held : device.memory.live()) {
    const bool is_variable = !held->name.empty() && !sim::holds_arguments(*held);
    if (is_variable && held->kind != sim::MemoryKind::managed && !held->name.starts_with('$'))
      unsupported("one library of kernels in two contexts, in a program with __device__ variables");
  }
}

/// The part of a task that is known before its kernel is loaded.
KernelTask unchecked_task(ApiCall& call, const LaunchRequest& request) {
  call.writes_data = true;
  return {{&call.device.libraries.function(request.function)},
          request.grid,
          request.block,
          request.dynamic_shared_bytes};
}

/// Makes a finding and the trace name the kernel, even if its launch goes on to fail.
void announce_launch(ApiCall& call, const LaunchRequest& request) {
  const KernelTask task = unchecked_task(call, request);
  call.subject = "the launch of " + binary::plain_name(task.kernel.function->symbol);
  if (call.traced) record_launch(task, call.traced->launch.emplace());
}

}  // namespace

KernelTask kernel_task(ApiCall& call, const LaunchRequest& request) {
  Device& device = call.device;
  KernelTask task = unchecked_task(call, request);
  // How many blocks the GPU holds at once always depends on the registers.
  task.kernel = request.cooperative
                    ? device.libraries.kernel_with_registers(request.function)
                    : device.libraries.kernel_to_launch(request.function, request.block.count());
  check_context(device, *task.kernel.function->library);
  task.api = &call.api;
  fit_to_gpu(*device.settings.gpu, task);
  // The driver enlarges the stack for a kernel that is known to need more, and leaves it so.
  std::size_t& stack_bytes = device.context.limits[Context::stack_limit];
  stack_bytes = std::max(stack_bytes, task.kernel.local_bytes);

  task.cooperative = request.cooperative;
  if (task.cooperative && task.grid.count() > task.resident_blocks) {
    fail(Error::cooperative_launch_too_large,
         fmt::format("All {} blocks must run at once, and this GPU holds {}.", task.grid.count(),
                     task.resident_blocks),
         "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop in the "
         "kernel.");
  }

  if (request.packed_arguments) {
    unpack_arguments(call, task, *request.packed_arguments);
    return task;
  }
  const sim::Kernel& code = *task.kernel.code;
  void** arguments = request.arguments;
  require(arguments != nullptr || code.parameters.empty(), "The kernel's arguments are missing.");
  require(code.parameters.empty() || is_host_address(call, arguments),
          "The list of arguments is not in the host's memory.");
  check_argument_addresses(call, code, arguments);
  task.arguments.resize(code.parameter_bytes);
  for (const auto& [offset, bytes] : code.parameters) {
    std::memcpy(&task.arguments[offset], *arguments++, bytes);
  }
  return task;
}

void launch_kernel(ApiCall& call, const LaunchRequest& request, StreamHandle handle) {
  Device& device = call.device;
  Stream& stream = call.stream(handle);
  // A launch that fails invalidates the capture. So it is marked invalid until the checks pass.
  const bool was_invalid = stream.capture && std::exchange(stream.capture->invalidated, true);
  announce_launch(call, request);
  KernelTask task = kernel_task(call, request);
  if (stream.capture) stream.capture->invalidated = was_invalid;

  task.injected_fault = device.injections.take(Injections::kernel_fault);
  Function& launched = *task.kernel.function;
  if (!std::exchange(launched.warm, true)) {
    device.clock.charge_loading(launched.library->selection.needs_jit());
  }
  device.clock.charge_launch();
  const Queue::Pointer operation = call.submit(stream, std::move(task));
  if (operation) {
    device.context.has_printf_buffer |= launched.needs->prints;
    device.context.has_heap |= launched.needs->uses_heap;
  }
  if (operation && device.settings.launch_blocking) call.block_on({operation->id});
}

}  // namespace course::device
