#include "device/work/launch_shape.hpp"

#include "device/base/failure.hpp"
#include "device/code/occupancy.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {
namespace {

void check_dimensions(const Api& api, const char* what, const char* unit, sim::Dim3 size,
                      const std::array<int, 3>& most) {
  const std::array<unsigned, 3> sizes{size.x, size.y, size.z};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (sizes[axis] == 0) {
      fail(api.bad_launch_shape, fmt::format("The {} has 0 {} in {}.", what, unit, "xyz"[axis]),
           "Round up when you divide, and skip the launch when there is nothing to do.");
    }
    if (sizes[axis] > unsigned(most[axis])) {
      fail(api.bad_launch_shape,
           fmt::format("The {} has {} {} in {}, and the most is {}. The kernel did not run.", what,
                       sizes[axis], unit, "xyz"[axis], most[axis]),
           "The launch reads <<<blocks, threads per block>>>. Use more blocks of fewer threads, "
           "and put the longest side of the grid in x.");
    }
  }
}

/// Holds the launch to the directives that stand before the kernel's body.
void apply_directives(KernelTask& task) {
  const sim::KernelNeeds& needs = task.kernel.needs();
  if (const std::string& directive = needs.unknown_directive; !directive.empty()) {
    unsupported(
        fmt::format("a PTX directive ({} on the kernel {})", directive, task.kernel.code->name));
  }
  if (!needs.required_block) return;
  const auto [x, y, z] = *needs.required_block;
  // A block of one thread stands for the size that the kernel requires.
  if (task.block.x == 1 && task.block.y == 1 && task.block.z == 1) task.block = {x, y, z};
  if (task.block.x != x || task.block.y != y || task.block.z != z) {
    fail(Error::invalid_value,
         fmt::format("The block is {} x {} x {}, and the kernel requires {} x {} x {}.",
                     task.block.x, task.block.y, task.block.z, x, y, z),
         "Launch it with the block that its .reqntid gives.");
  }
}

void check_shape(const binary::Gpu& gpu, const KernelTask& task) {
  const Api& api = *task.api;
  check_dimensions(api, "block", "threads", task.block, gpu.max_block_size);
  check_dimensions(api, "grid", "blocks", task.grid, gpu.max_grid_size);
  const std::uint64_t threads = task.block.count();
  if (threads > unsigned(gpu.max_threads_per_block)) {
    fail(api.bad_launch_shape,
         fmt::format("A block of {} x {} x {} is {} threads, and the most is {}. The kernel did "
                     "not run.",
                     task.block.x, task.block.y, task.block.z, threads, gpu.max_threads_per_block),
         "Use more blocks of fewer threads.");
  }
  if (task.kernel.code->max_threads != 0 && threads > task.kernel.code->max_threads) {
    fail(Error::invalid_value,
         fmt::format("The block has {} threads, and the kernel's __launch_bounds__ allows {}.",
                     threads, task.kernel.code->max_threads));
  }
}

void form_clusters(const binary::Gpu& gpu, KernelTask& task) {
  task.cluster = cluster_of(gpu, task.kernel, task.cluster_request, task.grid);
  if (!task.cluster) return;
  if (const unsigned most = max_cluster_blocks(gpu, task.kernel); task.cluster->count() > most) {
    fail(Error::invalid_cluster_size,
         fmt::format("The cluster has {} blocks, and the most on this GPU is {}.",
                     task.cluster->count(), most),
         "Ask cudaOccupancyMaxPotentialClusterSize for the limit.");
  }
  if (!task.kernel.needs().grid_counts_clusters) return;
  const auto in_blocks = [](std::uint64_t clusters, std::uint32_t side) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(clusters * side, UINT32_MAX));
  };
  task.grid = {in_blocks(task.grid.x, task.cluster->x), in_blocks(task.grid.y, task.cluster->y),
               in_blocks(task.grid.z, task.cluster->z)};
  check_dimensions(*task.api, "grid", "blocks", task.grid, gpu.max_grid_size);
}

void check_resources(const binary::Gpu& gpu, const KernelTask& task) {
  const LoadedKernel& kernel = task.kernel;
  const std::uint64_t threads = task.block.count();
  if (threads > unsigned(kernel.max_threads_per_block(gpu))) {
    fail(Error::launch_out_of_resources,
         fmt::format("{} threads of {} registers each do not fit in a multiprocessor.", threads,
                     kernel.registers),
         "Use fewer threads per block, or limit the registers with __launch_bounds__.");
  }
  if (task.dynamic_shared_bytes > kernel.max_dynamic_shared_bytes(gpu)) {
    fail(Error::invalid_value,
         fmt::format("It asks for {} bytes of dynamic shared memory, and this kernel may have {}.",
                     task.dynamic_shared_bytes, kernel.max_dynamic_shared_bytes(gpu)),
         fmt::format(
             "Use less, or raise the limit with cudaFuncSetAttribute and "
             "cudaFuncAttributeMaxDynamicSharedMemorySize. This GPU allows a block {} in all.",
             gpu.shared_bytes_per_block_optin));
  }
}

}  // namespace

void fit_to_gpu(const binary::Gpu& gpu, KernelTask& task) {
  apply_directives(task);
  check_shape(gpu, task);
  form_clusters(gpu, task);
  check_resources(gpu, task);
  const int blocks =
      std::max(1, blocks_per_multiprocessor(gpu, task.kernel, int(task.block.count()),
                                            task.dynamic_shared_bytes));
  task.resident_blocks =
      task.cluster && has_clusters(gpu)
          ? task.cluster->count() *
                resident_clusters(gpu, task.cluster->count(), blocks, task.cluster_request.policy)
          : gpu.multiprocessors * blocks;
}

sim::Dim3 grid_as_given(const KernelTask& task) {
  if (!task.cluster || !task.kernel.needs().grid_counts_clusters) return task.grid;
  return {task.grid.x / task.cluster->x, task.grid.y / task.cluster->y,
          task.grid.z / task.cluster->z};
}

void change_clusters(const binary::Gpu& gpu, KernelTask& task, const ClusterRequest& request) {
  KernelTask changed = task;
  changed.grid = grid_as_given(task);
  changed.cluster_request = request;
  fit_to_gpu(gpu, changed);
  task = std::move(changed);
}

}  // namespace course::device
