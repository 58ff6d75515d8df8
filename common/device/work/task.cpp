#include "device/work/task.hpp"

#include "binary/names.hpp"

#include <algorithm>
#include <cstring>

namespace course::device {

void record_launch(const KernelTask& task, Launch& launch) {
  const Function& function = *task.kernel.function;
  launch.symbol = function.symbol;
  launch.cooperative = task.cooperative;
  launch.resident_blocks = task.resident_blocks;
  launch.kernel = binary::plain_name(function.symbol);
  launch.grid = {task.grid.x, task.grid.y, task.grid.z};
  launch.block = {task.block.x, task.block.y, task.block.z};
  if (task.cluster) launch.cluster = {task.cluster->x, task.cluster->y, task.cluster->z};
  launch.dynamic_shared_bytes = task.dynamic_shared_bytes;
  const binary::Selection& selection = function.library->selection;
  launch.image = selection.image ? selection.image->name() : "";
  launch.image_reason = selection.reason;
  launch.arguments.clear();
  if (task.arguments.empty()) return;
  for (const auto& [offset, bytes] : task.kernel.code->parameters) {
    std::memcpy(&launch.arguments.emplace_back(), &task.arguments[offset],
                std::min(bytes, sizeof(std::uint64_t)));
  }
}

std::size_t hash_of(const KernelTask& launch) {
  const std::string_view arguments(reinterpret_cast<const char*>(launch.arguments.data()),
                                   launch.arguments.size());
  std::size_t hash = std::hash<std::string_view>{}(arguments);
  for (const std::size_t part :
       {address_of(launch.kernel.code), launch.grid.count(), launch.block.count()}) {
    hash = hash * 1'000'003 + part;
  }
  return hash;
}

bool can_become(const FillTask& before, const FillTask& after) {
  if (before.extent.height == 1 && after.extent.height == 1) return true;
  return before.extent.height == after.extent.height && before.extent.width == after.extent.width &&
         before.to.pitch == after.to.pitch && before.element_bytes == after.element_bytes;
}

std::string describe(const Task& task) {
  if (const auto* launch = std::get_if<KernelTask>(&task)) {
    return "the kernel " + binary::plain_name(launch->kernel.function->symbol);
  }
  if (const auto* pool = std::get_if<PoolTask>(&task)) {
    return pool->frees ? "cudaFreeAsync" : "cudaMallocAsync";
  }
  if (const auto* routine = std::get_if<RoutineTask>(&task)) return "the call to " + routine->name;
  if (std::holds_alternative<HostTask>(task)) return "the host function";
  return std::holds_alternative<FillTask>(task) ? "the memset" : "the copy";
}

void record(const Task& task, Call& call) {
  if (const auto* launch = std::get_if<KernelTask>(&task)) {
    call.work = Work::kernel;
    record_launch(*launch, call.launch.emplace());
  } else if (const auto* copy = std::get_if<CopyTask>(&task)) {
    call.work = Work::copy;
    call.bytes = copy->extent.bytes();
    call.pointer = pointer_to(copy->to.address);
    if (!copy->staged) call.source = pointer_to(copy->from.address);
    call.direction = copy->direction();
    call.pageable = copy->pageable();
  } else if (const auto* fill = std::get_if<FillTask>(&task)) {
    call.work = Work::memset;
    call.bytes = fill->extent.bytes();
    call.pointer = pointer_to(fill->to.address);
  } else if (const auto* pool = std::get_if<PoolTask>(&task)) {
    call.work = pool->frees ? Work::free : Work::allocate;
    call.bytes = pool->allocation->bytes;
    call.pointer = pointer_to(pool->allocation->address);
  } else if (const auto* marker = std::get_if<Marker>(&task)) {
    call.work = marker->work;
  } else if (std::holds_alternative<RoutineTask>(task)) {
    call.work = Work::other;
  } else {
    call.work = Work::host_function;
  }
}

}  // namespace course::device
