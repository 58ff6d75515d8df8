#include "device/code/clusters.hpp"

#include "device/base/failure.hpp"

#include <driver_types.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

namespace course::device {
namespace {

constexpr unsigned portable_cluster_blocks = 8;

std::string sides_of(sim::Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); }

bool has_empty_side(sim::Dim3 size) { return size.x == 0 || size.y == 0 || size.z == 0; }

bool divides(sim::Dim3 part, sim::Dim3 whole) {
  return !has_empty_side(part) && whole.x % part.x == 0 && whole.y % part.y == 0 &&
         whole.z % part.z == 0;
}

/// For a size that no GPU takes. A program may well try one that is only too large for this GPU.
[[noreturn]] void refuse_cluster(std::string why, std::string cure) {
  throw Failure{.code = Error::invalid_cluster_size,
                .why = std::move(why),
                .cure = std::move(cure),
                .is_never_expected = true};
}

/// The size that the launch and the kernel agree on.
std::optional<sim::Dim3> agreed_size(const LoadedKernel& kernel, std::optional<sim::Dim3> asked) {
  const auto [x, y, z] = required_cluster(kernel);
  const sim::Dim3 required{x, y, z};
  const auto differs = [](std::uint32_t side, std::uint32_t set) {
    return set != 0 && side != set;
  };
  if (asked && (differs(asked->x, x) || differs(asked->y, y) || differs(asked->z, z))) {
    refuse_cluster(
        fmt::format("The launch asks for clusters of {} blocks, and the kernel requires {}.",
                    sides_of(*asked), sides_of(required)),
        "Give the size in one place: in __cluster_dims__, or at the launch.");
  }
  if (asked) return asked;
  if (required != sim::Dim3{0, 0, 0}) return required;
  return std::nullopt;
}

void check_size(const binary::Gpu& gpu, const LoadedKernel& kernel, sim::Dim3 size) {
  if (has_empty_side(size)) {
    refuse_cluster(fmt::format("The cluster is {} blocks.", sides_of(size)),
                   "Set all three sides, and make those that you do not use 1.");
  }
  if (size == sim::Dim3{}) return;
  if (!has_clusters(gpu)) {
    fail(Error::invalid_cluster_size,
         fmt::format("Clusters need compute capability 9.0, and the {} has {}.{}.", gpu.name,
                     gpu.architecture.major_version(), gpu.architecture.minor_version()),
         "Test cudaDevAttrClusterLaunch first. To simulate an H100, add --device sim:sm_90.");
  }
  if (const unsigned bound = kernel.needs().max_cluster_blocks;
      bound != 0 && size.count() > bound) {
    refuse_cluster(
        fmt::format("The cluster is {} blocks, and the kernel's __launch_bounds__ allows {}.",
                    sides_of(size), bound),
        "Use a smaller cluster, or raise the third bound.");
  }
  if (size.count() > portable_cluster_blocks && kernel.function->allows_large_clusters == 0) {
    fail(Error::invalid_cluster_size,
         fmt::format("The cluster is {} blocks, and the portable limit is {}.", sides_of(size),
                     portable_cluster_blocks),
         "Use a smaller cluster. An H100 allows 16 blocks once the kernel has "
         "cudaFuncAttributeNonPortableClusterSizeAllowed.");
  }
}

/// How many multiprocessors each GPC has. A cluster lies within one. Chips of one model differ in
/// this: the sizes for Hopper are those of two H200s that agreed, and any other GPU gets GPCs
/// of 16.
std::vector<int> gpc_sizes(const binary::Gpu& gpu) {
  if (gpu.architecture.number == 90) return {18, 18, 16, 16, 16, 16, 16, 8, 2, 2, 2, 2};
  constexpr int usual = 16;
  std::vector<int> sizes(gpu.multiprocessors / usual, usual);
  sizes.push_back(gpu.multiprocessors % usual);
  return sizes;
}

}  // namespace

std::array<std::uint32_t, 3> required_cluster(const LoadedKernel& kernel) {
  const std::optional<sim::Dim3>& compiled = kernel.needs().required_cluster;
  return compiled ? std::array{compiled->x, compiled->y, compiled->z}
                  : kernel.function->required_cluster;
}

std::optional<sim::Dim3> cluster_of(const binary::Gpu& gpu, const LoadedKernel& kernel,
                                    const ClusterRequest& request, sim::Dim3 grid) {
  const std::optional<sim::Dim3> size = agreed_size(kernel, request.size);
  if (size) check_size(gpu, kernel, *size);
  if (size && !kernel.needs().grid_counts_clusters && !divides(*size, grid)) {
    refuse_cluster(fmt::format("A grid of {} blocks does not divide into clusters of {}.",
                               sides_of(grid), sides_of(*size)),
                   "The grid counts blocks, not clusters. Round each side up to a multiple of the "
                   "cluster's.");
  }
  if (const auto& preferred = request.preferred;
      preferred && !(size && divides(*size, *preferred) && divides(*preferred, grid))) {
    refuse_cluster(fmt::format("The preferred cluster is {} blocks.", sides_of(*preferred)),
                   "Give a size of cluster too. The preferred one must be a multiple of that, and "
                   "must divide the grid.");
  }
  return size;
}

void require_size_if_needed(const LoadedKernel& kernel, const std::optional<sim::Dim3>& cluster) {
  if (cluster || !kernel.needs().needs_clusters) return;
  refuse_cluster("The kernel has __cluster_dims__ without a size, and the launch gives none.",
                 "Launch it with cudaLaunchKernelEx and cudaLaunchAttributeClusterDimension.");
}

unsigned max_cluster_blocks(const binary::Gpu& gpu, const LoadedKernel& kernel) {
  if (!has_clusters(gpu)) return 1;
  const bool has_large_clusters = gpu.architecture.major_version() <= 10;
  return has_large_clusters && kernel.function->allows_large_clusters != 0
             ? 16
             : portable_cluster_blocks;
}

int resident_clusters(const binary::Gpu& gpu, std::uint64_t cluster_blocks,
                      int blocks_per_multiprocessor, int policy) {
  constexpr int most_blocks_of_clusters = 8;
  const int blocks = std::min(blocks_per_multiprocessor, most_blocks_of_clusters);
  int clusters = 0;
  for (const int multiprocessors : gpc_sizes(gpu)) {
    // Only load balancing puts several blocks of one cluster on a multiprocessor.
    if (cluster_blocks <= unsigned(multiprocessors) ||
        policy == cudaClusterSchedulingPolicyLoadBalancing)
      clusters += int(multiprocessors * blocks / cluster_blocks);
  }
  return clusters;
}

}  // namespace course::device
