// How a wgmma reads a tile of shared memory through its descriptor.

#include <algorithm>
#include <cstring>

#include "sim/checks/async_access.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/matrix/wgmma.hpp"

namespace course::sim::matrix {
namespace {

using Why = WarpgroupMisuse::Why;

class TileReader {
 public:
  TileReader(Warp& warp, const Instruction& wgmma, TileRead& tile)
      : warp_(warp),
        wgmma_(wgmma),
        tile_(tile),
        chunks_(std::span(storage_).first(tile.lines.size() * chunks_in_line)) {}

  /// Finds the chunks. False if they are not all in one variable, which it reports.
  bool locate() {
    const Descriptor descriptor = tile_.descriptor;
    for (unsigned index = 0; index < chunks_.size(); ++index) {
      const unsigned line = tile_.first_line + first_line_of(index);
      chunks_[index] = {tile_.is_transposed ? descriptor.across_k(line, index % depth_across)
                                            : descriptor.along_k(line, index % chunks_in_line),
                        chunk_bytes};
    }
    region_ = variable_at(descriptor.start());
    const std::uint32_t first = region_ == nullptr ? 0 : region_->first;
    const std::int64_t bytes = region_ == nullptr ? 0 : region_->bytes;
    std::uint32_t end = 0;
    for (ByteRange& chunk : chunks_) {
      end = std::max(end, chunk.end());
      chunk.offset -= first;
    }
    const auto outside = std::ranges::find_if(
        chunks_, [&](ByteRange chunk) { return std::int64_t{chunk.offset} + chunk_bytes > bytes; });
    if (outside == chunks_.end()) return true;
    report_outside(static_cast<std::int32_t>(outside->offset), end);
    return false;
  }

  void check(AsyncOperation& operation) {
    check_async_read(warp_, operation, *region_, chunks_);
    if (may_be_unwritten(*region_)) find_taints();
    if (warp_.index % warps_in_group == 0) {
      check_swizzle();
      check_stride();
    }
    if (warp_.core.observers.want_accesses()) show_to_observers();
  }

  void copy() {
    for (unsigned index = 0; index < chunks_.size(); ++index) {
      const std::byte* const from = region_->data + chunks_[index].offset;
      Line* const lines = &tile_.lines[first_line_of(index)];
      if (!tile_.is_transposed) {
        std::memcpy(&lines[0][index % chunks_in_line * chunk_bytes], from, chunk_bytes);
        continue;
      }
      for (unsigned line = 0; line < lines_across; ++line)
        std::memcpy(&lines[line][index % depth_across * 2], from + 2 * line, 2);
    }
  }

 private:
  [[nodiscard]] unsigned first_line_of(unsigned chunk) const {
    return tile_.is_transposed ? chunk / depth_across * lines_across : chunk / chunks_in_line;
  }

  /// A descriptor has no room for the variable that its address came from.
  [[nodiscard]] Region* variable_at(std::uint32_t offset) const {
    for (std::uint32_t index = 0; index < warp_.program.shared.size(); ++index) {
      Region* const variable = warp_.block.shared(shared_address::make(index, 0) +
                                                  (warp_.block.rank << shared_address::rank_shift));
      if (offset - variable->first < variable->bytes) return variable;
    }
    return nullptr;
  }

  /// A GPU faults only if the tile, which ends at `end`, leaves the block's shared memory.
  void report_outside(std::int32_t offset, std::uint32_t end) {
    WarpgroupMisuse facts{
        .why = Why::tile_outside,
        .operand = tile_.operand,
        .value = region_ != nullptr ? offset : std::int64_t{tile_.descriptor.start()},
        .limit = chunk_bytes};
    if (region_ != nullptr) facts.place = region_->place;
    warp_.report(wgmma_, 0, facts);
    constexpr std::size_t unit_of_allocation = 128;
    if (end > align_up(warp_.core.grid.shared_bytes(), unit_of_allocation))
      throw Abort{Fault::illegal_address};
  }

  /// Only a tensor map says how a tile was swizzled. Of any other, only the start can be judged.
  void check_swizzle() {
    AsyncShadow& shadow = *region_->async_shadow;
    const AsyncShadow::Cell& cell = shadow.cells(*region_, chunks_[0].offset, chunk_bytes)[0];
    const AsyncAccess& copy = shadow[cell.write].access;
    const Descriptor descriptor = tile_.descriptor;
    const std::uint32_t width = descriptor.swizzle_bytes();
    if (copy.swizzle_bytes && cell.store.bits == 0) {
      if (*copy.swizzle_bytes == width) return;
      warp_.report(wgmma_, 0,
                   WarpgroupMisuse{.why = Why::swizzle_differs,
                                   .operand = tile_.operand,
                                   .other_site = copy.actor.site,
                                   .value = width,
                                   .limit = *copy.swizzle_bytes});
    } else if (width != 0 && descriptor.base_offset() == 0) {
      const std::uint32_t pattern = 8 * width, skew = descriptor.start() % pattern;
      if (skew < 128) return;
      warp_.report(wgmma_, 0,
                   WarpgroupMisuse{.why = Why::pattern_misaligned,
                                   .operand = tile_.operand,
                                   .value = skew,
                                   .limit = pattern});
    }
  }

  /// A stride of 0 repeats the first 8 lines, which some kernels do on purpose.
  void check_stride() {
    const std::uint32_t stride = tile_.descriptor.stride(),
                        group = 8 * tile_.descriptor.swizzle_bytes();
    if (tile_.is_transposed || tile_.lines.size() <= 8 || stride == 0 || stride >= group) return;
    warp_.report(wgmma_, 0,
                 WarpgroupMisuse{.why = Why::stride_too_short,
                                 .operand = tile_.operand,
                                 .value = stride,
                                 .limit = group});
  }

  void show_to_observers() {
    const Request request{.space = Space::shared, .bytes = chunk_bytes, .bulk_issuer = 0};
    for (std::size_t first = 0; first < chunks_.size(); first += warp_size) {
      AccessPattern pattern{.offsets = {}, .region = region_, .bytes = chunk_bytes};
      for (unsigned lane = 0; lane < warp_size && first + lane < chunks_.size(); ++lane) {
        pattern.offsets[lane] = chunks_[first + lane].offset;
        pattern.lanes |= lane_bit(lane);
      }
      pattern.analyze();
      warp_.core.observers.access(warp_, wgmma_, request, {&pattern});
    }
  }

  void find_taints() {
    static constexpr auto all_written = [] {
      std::array<ByteState, chunk_bytes> states{};
      states.fill(ByteState::written);
      return states;
    }();
    const std::uint32_t bytes = std::max(bits_of(tile_.element) / 8, 1U);
    for (unsigned index = 0; index < chunks_.size(); ++index) {
      const std::uint32_t offset = chunks_[index].offset;
      if (std::memcmp(region_->states + offset, all_written.data(), chunk_bytes) == 0) continue;
      tile_.taints.resize(tile_.lines.size());
      for (std::uint32_t byte = 0; byte < chunk_bytes; byte += bytes) {
        auto& taint = tile_.taints[first_line_of(index) + (tile_.is_transposed ? byte / bytes : 0)];
        if (!taint) taint = taint_of_element(warp_, wgmma_, 0, *region_, offset + byte, bytes);
      }
    }
  }

  Warp& warp_;
  const Instruction& wgmma_;
  TileRead& tile_;
  Region* region_ = nullptr;
  std::array<ByteRange, WideMatrices::max_n * chunks_in_line> storage_;
  std::span<ByteRange> chunks_;
};

}  // namespace

void read_tile(Warp& warp, const Instruction& wgmma, AsyncOperation& operation, TileRead& tile) {
  const unsigned lines = tile.first_line + tile.lines.size();
  if (tile.descriptor.has_provenance() && tile.descriptor.uses_leading(tile.is_transposed, lines)) {
    throw Unsupported("a wgmma descriptor whose address has not been masked with 0x3FFFF (" +
                      to_string(warp.program.sites[warp.site(wgmma, 0)].location) + ")");
  }
  TileReader reader(warp, wgmma, tile);
  if (reader.locate()) {
    reader.check(operation);
    reader.copy();
  } else {
    std::ranges::fill(tile.lines, Line{});
  }
}

}  // namespace course::sim::matrix
