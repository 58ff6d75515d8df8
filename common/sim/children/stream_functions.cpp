// The device runtime's launches, copies, streams and events. The errors are those of an H100.

#include <fmt/format.h>

#include "sim/children/private_pointers.hpp"
#include "sim/children/runtime_call.hpp"

namespace course::sim {
namespace {

Dim3 dimensions_at(const RuntimeCall& call, unsigned first) {
  const auto part = [&](unsigned axis) {
    return static_cast<std::uint32_t>(call.argument(first + axis));
  };
  return {part(0), part(1), part(2)};
}

/// The arguments from `first` on are a grid, a block and the bytes of dynamic shared memory.
LaunchShape shape_at(const RuntimeCall& call, unsigned first) {
  return {&call.kernel(0), dimensions_at(call, first), dimensions_at(call, first + 3),
          call.argument(first + 6)};
}

void launch(RuntimeCall& call, const LaunchShape& shape, Address buffer, unsigned stream_index) {
  GridTask task = call.family.parameter_buffers.give_back(buffer, *shape.kernel);
  const std::uint64_t stream = call.stream(stream_index);
  call.launches = shape.kernel;
  call.family.launch(call, shape, std::move(task), stream);
}

// nvcc turns `<<<>>>` into these two calls, and stores the arguments between them.
std::uint64_t get_buffer_for_shape(RuntimeCall& call) {
  const LaunchShape shape = shape_at(call, 1);
  return call.family.parameter_buffers.take(shape.kernel->parameter_bytes, shape);
}

std::uint64_t launch_from_buffer(RuntimeCall& call) {
  const LaunchShape shape = call.family.parameter_buffers.shape_of(call.argument(0));
  if (shape.kernel == nullptr)
    throw CallFailure{.why = "The buffer is not from cudaGetParameterBufferV2."};
  launch(call, shape, call.argument(0), 1);
  return 0;
}

std::uint64_t get_buffer(RuntimeCall& call) {
  constexpr std::size_t most_bytes = 32 << 10;
  return call.argument(1) <= most_bytes ? call.family.parameter_buffers.take(call.argument(1)) : 0;
}

std::uint64_t launch_by_hand(RuntimeCall& call) {
  try {
    launch(call, shape_at(call, 2), call.argument(1), 9);
  } catch (CallFailure& failure) {
    // Unlike `<<<>>>`, this call returns its error, so the program may have checked it.
    failure.is_expected = call.launches != nullptr;
    throw;
  }
  return 0;
}

void require_global(const RuntimeCall& call, Address address) {
  if (address == 0) throw CallFailure{.why = "A pointer is null."};
  if (const auto memory = private_memory_at(call.warp, address)) {
    throw CallFailure{.why = fmt::format("It is given a pointer to {}.", *memory),
                      .cure =
                          "The call only queues the work, which can reach only global memory. "
                          "Use memcpy or a loop.",
                      .kind = FindingKind::invalid_pointer};
  }
}

std::uint64_t queue_copy(RuntimeCall& call, const TransferTask& task, unsigned kind_index) {
  constexpr std::int32_t device_to_device = 3, by_address = 4;
  const std::int32_t kind = call.int_argument(kind_index);
  if (kind != device_to_device && kind != by_address) {
    throw CallFailure{RuntimeError::invalid_memcpy_direction,
                      "A kernel can copy only from device to device.",
                      "Pass cudaMemcpyDeviceToDevice."};
  }
  const std::uint64_t stream = call.stream(kind_index + 1);
  if (task.width == 0 || task.height == 0) return 0;
  if (task.width > std::min(task.to.pitch, task.from.pitch))
    throw CallFailure{RuntimeError::invalid_pitch_value, "A row is wider than its pitch."};
  require_global(call, task.to.address);
  require_global(call, task.from.address);
  call.family.queue_transfer(call, task, stream);
  return 0;
}

std::uint64_t queue_memset(RuntimeCall& call, const TransferTask& task, unsigned stream_index) {
  const std::uint64_t stream = call.stream(stream_index);
  if (task.width == 0 || task.height == 0) return 0;
  if (task.width > task.to.pitch) throw CallFailure{.why = "A row is wider than its pitch."};
  require_global(call, task.to.address);
  if (task.value != std::byte{0}) {
    call.family.report(call, FindingKind::api_misuse,
                       "a memset in a kernel may write zeros on a GPU, whatever its value",
                       "An H100 with CUDA 13.0 did. The simulator writes the value, as the manual "
                       "says.",
                       "Fill the memory with a kernel of your own.");
  }
  call.family.queue_transfer(call, task, stream);
  return 0;
}

std::uint64_t copy_bytes(RuntimeCall& call) {
  const std::size_t bytes = call.argument(2);
  return queue_copy(call, {{call.argument(0), bytes}, {call.argument(1), bytes}, bytes}, 3);
}

std::uint64_t copy_rows(RuntimeCall& call) {
  return queue_copy(call,
                    {{call.argument(0), call.argument(1)},
                     {call.argument(2), call.argument(3)},
                     call.argument(4),
                     call.argument(5)},
                    6);
}

std::uint64_t set_bytes(RuntimeCall& call) {
  return queue_memset(call,
                      {.to = {call.argument(0), call.argument(2)},
                       .width = call.argument(2),
                       .value = static_cast<std::byte>(call.argument(1))},
                      3);
}

std::uint64_t set_rows(RuntimeCall& call) {
  return queue_memset(call,
                      {.to = {call.argument(0), call.argument(1)},
                       .width = call.argument(3),
                       .height = call.argument(4),
                       .value = static_cast<std::byte>(call.argument(2))},
                      5);
}

// A stream in a kernel never waits for the NULL stream, with or without cudaStreamNonBlocking.
std::uint64_t create_stream(RuntimeCall& call) {
  if (call.argument(1) > 1)
    throw CallFailure{.why = "The flags are not valid.", .cure = "Pass cudaStreamNonBlocking."};
  call.give(0, call.family.grid().streams.create_stream());
  return 0;
}

std::uint64_t destroy_stream(RuntimeCall& call) {
  call.family.grid().streams.destroy_stream(call.handle(0));
  return 0;
}

std::uint64_t create_event(RuntimeCall& call) {
  constexpr std::uint64_t disable_timing = 2;
  if ((call.argument(1) & disable_timing) == 0) {
    throw CallFailure{.why = "An event in a kernel cannot measure time.",
                      .cure = "Pass cudaEventDisableTiming."};
  }
  call.give(0, call.family.grid().streams.create_event());
  return 0;
}

std::uint64_t destroy_event(RuntimeCall& call) {
  call.family.grid().streams.destroy_event(call.handle(0));
  return 0;
}

std::uint64_t record_event(RuntimeCall& call) {
  call.family.grid().streams.record(call.handle(0), call.stream(1), call.caller());
  return 0;
}

std::uint64_t wait_for_event(RuntimeCall& call) {
  call.family.grid().streams.wait(call.stream(0), call.handle(1), call.caller());
  return 0;
}

}  // namespace

std::span<const RuntimeFunction> stream_functions() {
  using enum RuntimeFunction::Trait;
  static constexpr auto functions = std::to_array<RuntimeFunction>({
      {"GetParameterBufferV2", get_buffer_for_shape, 4},
      {"LaunchDeviceV2", launch_from_buffer, 2, queues_work},
      {"GetParameterBuffer", get_buffer, 2},
      {"LaunchDevice", launch_by_hand, 6, queues_work},
      {"MemcpyAsync", copy_bytes, 5, queues_work},
      {"Memcpy2DAsync", copy_rows, 8, queues_work},
      {"MemsetAsync", set_bytes, 4, queues_work},
      {"Memset2DAsync", set_rows, 6, queues_work},
      {"StreamCreateWithFlags", create_stream, 2},
      {"StreamDestroy", destroy_stream, 1},
      {"StreamWaitEvent", wait_for_event, 3},
      {"EventCreateWithFlags", create_event, 2},
      {"EventDestroy", destroy_event, 1},
      {"EventRecord", record_event, 2},
  });
  return functions;
}

}  // namespace course::sim
