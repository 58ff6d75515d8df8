/// @file
/// A decoded wgmma.mma_async, and the steps of running it.
#pragma once

#include <optional>
#include <span>

#include "sim/machine/pending_operations.hpp"
#include "sim/machine/warp.hpp"
#include "sim/ops/matrix/descriptor.hpp"
#include "sim/ops/matrix/tensor_core.hpp"

namespace course::sim::matrix {

/// Instruction::options of a wgmma. Its results are the accumulators. Its sources are scale-d, the
/// descriptor of B, the descriptor or the four registers of A, and the accumulators again.
struct alignas(4) WgmmaOptions {
  u16 n = 0;
  Element a : 4 = Element::f16, b : 4 = Element::f16, d : 4 = Element::f32;
  bool saturates : 1 = false;
  bool negates : 1 = false;  ///< One of A and B is negated, and not both.
  bool a_is_transposed : 1 = false, b_is_transposed : 1 = false;
};

inline constexpr unsigned scale_source = 0, b_source = 1, a_source = 2, a_registers = 4;

inline bool has_a_in_registers(const Instruction& wgmma) { return !wgmma.source(a_source).wide; }

/// Where a lane's element of D is in its warp's 16 rows. `index` counts through all its registers.
inline Position accumulator_position(unsigned lane, unsigned index) {
  return {lane / 4 + index / 2 % 2 * 8, index / 4 * 8 + lane % 4 * 2 + index % 2};
}

/// A chunk holds a half of one line or, in an MN-major tile, one element each of eight lines.
/// Observers see the chunks of A and then those of B, 32 at a time, in the order of their lines and
/// then of k.
inline constexpr unsigned chunks_in_line = sizeof(Line) / chunk_bytes, lines_across = 8,
                          depth_across = 16;

/// The lines of A or B that one warp reads from shared memory.
struct TileRead {
  char operand = 'B';
  Element element = Element::f16;
  Descriptor descriptor;
  bool is_transposed = false;
  unsigned first_line = 0;
  std::span<Line> lines;
  /// For each line, the taint of a byte in it that has no value. Empty if no line has one.
  std::vector<std::optional<TaintLabel>> taints;
};

/// Fills the lines and their taints, with all the checks of an access.
void read_tile(Warp& warp, const Instruction& wgmma, AsyncOperation& operation, TileRead& tile);

/// An accumulator is tainted if anything in its row of A or its column of B is, or if it was before
/// and the product is added to it.
void propagate_wgmma_taint(Warp& warp, const Instruction& wgmma, TileRead& a, const TileRead& b);

}  // namespace course::sim::matrix
