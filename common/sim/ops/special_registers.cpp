#include <algorithm>
#include <map>

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/opcodes.hpp"

namespace course::sim {
namespace {

template <std::uint64_t (*Read)(Block&)>
void read_from_block(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const std::uint64_t value = Read(warp_of(registers).block) >> instruction.options;
  registers.assign<std::uint64_t>(instruction.result(), lanes, [&](unsigned) { return value; });
}

std::uint64_t cycle(Block& block) {
  return block.core.grid.launch.start_cycle + block.read_clock();
}

std::uint64_t nanosecond(Block& block) {
  const Launch& launch = block.core.grid.launch;
  return launch.start_nanoseconds + block.read_clock() * 1'000'000 / launch.clock_khz;
}

std::uint64_t multiprocessor(Block& block) {
  // The blocks of a cluster have consecutive turns, though their indices may be far apart.
  const HappensBefore& order = block.happens_before;
  const std::uint64_t number =
      block.has_peers() ? order.block_of(order.first_stamp()) : block.index;
  return number % block.core.grid.launch.multiprocessors;
}

std::uint64_t warp_slots(Block& block) { return block.core.grid.launch.warps_per_multiprocessor; }

template <std::uint32_t Dim3::* Axis>
std::uint64_t cluster_index(Block& block) {
  return block.position.*Axis / block.core.grid.cluster.*Axis;
}

}  // namespace

Slot special_register(Decoder& decoder, std::string_view name) {
  ProgramBuilder& builder = decoder.compiler().builder();
  const auto from_shape = [&](std::size_t offset) {
    return builder.launch_constant({.offset = static_cast<std::uint32_t>(offset), .bytes = 4});
  };
  if (const auto axis = static_cast<unsigned>(name.back() - 'x'); axis < 3 && name.size() > 2) {
    const std::string_view vector = name.substr(0, name.size() - 1);
    if (vector == "%tid.") return fixed::thread_index(axis);
    if (vector == "%ctaid.") return fixed::block_index(axis);
    if (vector == "%ntid.") return from_shape(offsetof(Shape, block) + 4 * axis);
    if (vector == "%nctaid.") return from_shape(offsetof(Shape, grid) + 4 * axis);
    if (vector == "%cluster_nctaid.") return from_shape(offsetof(Shape, cluster) + 4 * axis);
    if (vector == "%nclusterid.") return from_shape(offsetof(Shape, clusters) + 4 * axis);
    if (vector == "%cluster_ctaid.")
      return from_shape(offsetof(Shape, place_in_cluster) + 4 * axis);
  }
  if (name == "%cluster_ctarank") return from_shape(offsetof(Shape, rank));
  if (name == "%cluster_nctarank") return from_shape(offsetof(Shape, blocks_in_cluster));
  if (name == "%is_explicit_cluster") {
    return builder.launch_constant({.slot = slot_for(ptx::Type::pred),
                                    .offset = offsetof(Shape, is_explicit_cluster),
                                    .bytes = 4});
  }
  if (name == "%warpid") return fixed::warp_index;
  if (name == "%nsmid") return from_shape(offsetof(Shape, multiprocessors));
  if (name == "%dynamic_smem_size") return from_shape(offsetof(Shape, dynamic_shared_bytes));
  if (name == "%total_smem_size") return from_shape(offsetof(Shape, total_shared_bytes));
  if (name == "%reserved_smem_offset_1")
    return builder.shared_address_constant(builder.shared_address(reserved_shared()), {});
  // Cooperative groups find the grid's barrier in these two, high half first.
  if (name == "%envreg1" || name == "%envreg2") {
    builder.program().needs_grid_workspace = true;
    return from_shape(offsetof(Shape, grid_workspace) + (name == "%envreg1" ? 4 : 0));
  }

  static const std::map<std::string_view, std::uint32_t (*)(unsigned)> by_lane{
      {"%laneid", [](unsigned lane) { return lane; }},
      {"%lanemask_eq", [](unsigned lane) { return lane_bit(lane); }},
      {"%lanemask_lt", [](unsigned lane) { return lane_bit(lane) - 1; }},
      {"%lanemask_le", [](unsigned lane) { return 2 * lane_bit(lane) - 1; }},
      {"%lanemask_gt", [](unsigned lane) { return ~(2 * lane_bit(lane) - 1); }},
      {"%lanemask_ge", [](unsigned lane) { return ~(lane_bit(lane) - 1); }}};
  if (const auto found = by_lane.find(name); found != by_lane.end()) {
    Lanes<std::uint32_t> values;
    for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = found->second(lane);
    return builder.lane_constant(values);
  }

  static const std::map<std::string_view, Handler> changing{
      {"%clock", read_from_block<cycle>},
      {"%clock_hi", read_from_block<cycle>},
      {"%clock64", read_from_block<cycle>},
      {"%globaltimer", read_from_block<nanosecond>},
      {"%globaltimer_lo", read_from_block<nanosecond>},
      {"%globaltimer_hi", read_from_block<nanosecond>},
      {"%clusterid.x", read_from_block<cluster_index<&Dim3::x>>},
      {"%clusterid.y", read_from_block<cluster_index<&Dim3::y>>},
      {"%clusterid.z", read_from_block<cluster_index<&Dim3::z>>},
      {"%nwarpid", read_from_block<warp_slots>},
      {"%smid", read_from_block<multiprocessor>}};
  const auto found = changing.find(name);
  if (found == changing.end()) throw CannotDecode{"the PTX register " + std::string(name)};
  const Slot value = decoder.temporary(ptx::Type::u64);
  decoder.emit(found->second, {value}, {}).options = name.ends_with("_hi") ? 32 : 0;
  return value;
}

}  // namespace course::sim
