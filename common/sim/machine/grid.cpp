#include "sim/machine/grid.hpp"

#include <algorithm>

#include "sim/sample.hpp"
#include "sim/texture.hpp"
#include "support/parallel.hpp"

namespace course::sim {
namespace {

constexpr std::size_t region_bytes = std::size_t{1} << 31;

unsigned cores_for(const Launch& launch, const Program& program) {
  if (program.communicates || launch.cooperative || launch.sampling) return 1;
  const unsigned available = support::core_count();
  return std::min<std::uint64_t>(launch.cores != 0 ? launch.cores : available, launch.grid.count());
}

}  // namespace

Grid::Grid(const Launch& to_run, Memory& device_memory, bool one_core)
    : launch(to_run),
      program(*to_run.kernel->program),
      memory(device_memory),
      cluster(launch.cluster.value_or(Dim3{})),
      blocks_in_cluster(cluster.count()),
      cores(one_core ? 1 : cores_for(launch, program)),
      parallel(cores > 1),
      blocks_to_run_(launch.grid.count() > max_threads_in_launch / launch.block.count()
                         ? 1024 / blocks_in_cluster * blocks_in_cluster
                         : launch.grid.count()) {
  if ((blocks_in_cluster > 1 || program.uses_ranks) &&
      program.shared.size() > shared_address::max_variables_in_cluster)
    throw Unsupported("more than 127 __shared__ variables in a kernel that works with clusters");
  if (launch.sampling) {
    const std::uint32_t blocks = launch.sampling->blocks;
    sampled_clusters_ = choose_blocks(clusters().count(),
                                      std::max(blocks / blocks_in_cluster, std::min(blocks, 2U)));
    blocks_to_run_ = sampled_clusters_.size() * blocks_in_cluster;
  }
  Shape shape{launch.block, launch.grid, static_cast<std::uint32_t>(launch.dynamic_shared_bytes),
              static_cast<std::uint32_t>(shared_bytes()), launch.multiprocessors};
  if (program.needs_argument_memory) {
    shape.arguments = add_temporary(launch.arguments, MemoryKind::constant, "arguments");
    for (const std::size_t word : launch.unset_argument_words)
      temporaries_.back()->written.unmark(word, Launch::argument_word_bytes);
  }
  if (program.needs_grid_workspace && launch.cooperative) {
    shape.grid_workspace =
        add_temporary(std::array<std::byte, 64>{}, MemoryKind::variable, "grid barrier");
  }
  shape.cluster = cluster;
  shape.clusters = clusters();
  shape.blocks_in_cluster = blocks_in_cluster;
  shape.is_explicit_cluster = launch.cluster ? 1 : 0;
  for (; shape.rank < blocks_in_cluster; ++shape.rank) {
    shape.place_in_cluster = cluster.position(shape.rank);
    add_constants(shape);
  }

  for (std::size_t word = 0; word < std::min<std::size_t>(launch.arguments.size() / 8, 64);
       ++word) {
    if ((program.written_arguments >> word & 1) == 0) continue;
    Address pointer = 0;
    std::memcpy(&pointer, &launch.arguments[word * 8], sizeof pointer);
    const Allocation* written = memory.nearest(pointer);
    if (written != nullptr && written->texture != nullptr)
      written = memory.find(written->texture->levels.front().address);
    writable_.insert(written);
  }
}

Grid::~Grid() {
  for (auto& [key, used] : regions_) {
    if (!used.read_only && !used.place.allocation->freed) used.place.allocation->written.settle();
  }
  for (Allocation* temporary : temporaries_) memory.free(*temporary);
}

std::size_t Grid::shared_bytes() const {
  if (program.shared.empty()) return 0;
  const SharedVariable& last = program.shared.back();
  return last.offset + (last.dynamic ? launch.dynamic_shared_bytes : last.bytes);
}

Address Grid::add_temporary(std::span<const std::byte> contents, MemoryKind kind,
                            const char* name) {
  Allocation* allocation = memory.allocate(contents.size(), kind);
  if (allocation == nullptr) throw std::bad_alloc();
  allocation->name = name;
  write(*allocation, 0, contents.data(), contents.size());
  return temporaries_.emplace_back(allocation)->address;
}

Dim3 Grid::clusters() const {
  return {launch.grid.x / cluster.x, launch.grid.y / cluster.y, launch.grid.z / cluster.z};
}

std::uint64_t Grid::block_in_cluster_at(std::uint64_t turn) const {
  const std::uint64_t number = turn / blocks_in_cluster;
  const Dim3 outer =
      clusters().position(sampled_clusters_.empty() ? number : sampled_clusters_[number]);
  const Dim3 inner = cluster.position(turn % blocks_in_cluster);
  const std::uint64_t x = outer.x * cluster.x + inner.x, y = outer.y * cluster.y + inner.y,
                      z = outer.z * cluster.z + inner.z;
  return (z * launch.grid.y + y) * launch.grid.x + x;
}

void Grid::add_constants(const Shape& shape) {
  std::byte* const constants = constants_.emplace_back(program.constants.size()).data();
  std::ranges::copy(program.constants, constants);
  Registers pool;
  pool.attach(constants, constants);
  for (const Slot address : program.shared_addresses)
    pool.broadcast(address, pool.get(address, 0) + (shape.rank << shared_address::rank_shift));
  for (const LaunchConstant& constant : program.launch_constants) {
    const std::span<const std::byte> from =
        constant.argument ? launch.arguments : std::as_bytes(std::span(&shape, 1));
    std::uint64_t value = 0;
    if (constant.offset + constant.bytes <= from.size())
      std::memcpy(&value, &from[constant.offset], constant.bytes);
    const unsigned spare = 64 - 8 * constant.bytes;
    pool.broadcast(constant.slot,
                   constant.is_signed ? static_cast<std::int64_t>(value << spare) >> spare : value);
  }
}

Region* Grid::region(Address address) {
  Allocation* allocation = memory.find(address);
  if (allocation == nullptr) return nullptr;
  const std::size_t first = (address - allocation->address) / region_bytes * region_bytes;
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = regions_.try_emplace({allocation, first});
  Region& found = entry->second;
  if (added) {
    found.place = {Space::global, allocation, nullptr, allocation->bytes};
    found.address = allocation->address + first;
    found.bytes = std::min(region_bytes, allocation->bytes - first);
    found.first = first;
    if (allocation->freed) return &found;
    found.data = allocation->data + first;
    found.read_only = allocation->name.empty() && ~program.written_arguments != 0 &&
                      !writable_.contains(allocation);
    if (allocation->kind == MemoryKind::constant || is_parameter_buffer(*allocation)) return &found;
    found.shadow = std::make_unique<ShadowMemory>(found.address, found.bytes);
    found.has_async_accesses = program.uses_async_proxy;
    // Saturation relies on blocks being unordered. If they signal each other, the two recorded
    // atomics could happen before an access that still races with a third.
    constexpr std::size_t table_bytes = 256 << 10;
    if (found.bytes <= table_bytes && !program.communicates && blocks_in_cluster == 1)
      found.shadow->saturated.emplace().track(found.bytes);
  }
  return &found;
}

std::vector<AccessedBuffer> Grid::accessed_buffers() const {
  std::vector<AccessedBuffer> buffers;
  for (const auto& [key, used] : regions_) {
    if (buffers.empty() || buffers.back().allocation != used.place.allocation)
      buffers.push_back({used.place.allocation});
    buffers.back().written |= used.was_written;
  }
  return buffers;
}

std::pair<std::uint64_t, std::uint64_t> Grid::take_clusters(std::uint64_t wanted) {
  const std::uint64_t left = blocks_to_run_ - std::min(blocks_to_run_, next_block_.load());
  if (left == 0 || fault_ != Fault::none) return {};
  wanted = blocks_in_cluster *
           std::clamp<std::uint64_t>(left / blocks_in_cluster / cores / 8, 1, wanted);
  const std::uint64_t first = next_block_.fetch_add(wanted);
  return {std::min(first, blocks_to_run_), std::min(first + wanted, blocks_to_run_)};
}

void Grid::fail(Fault how, bool at_once) {
  Fault none = Fault::none;
  fault_.compare_exchange_strong(none, how);
  if (at_once) aborted_ = true;
}

}  // namespace course::sim
