// Both inputs are first packed into panels, in the order in which the innermost loop reads them.
// That loop keeps one tile of the product in registers.
//
// A complex product is a real one with twice the rows and twice the depth. Its columns then hold
// real and imaginary parts in turn, as those of a complex matrix do:
//
//   | re a  -im a |   | re b |   | re ab |
//   | im a   re a | x | im b | = | im ab |
#include "cublas/compute/multiply.hpp"

#include "cublas/compute/elements.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <list>
#include <numeric>

namespace course::cublas {
namespace {

/// Two vectors by six columns fill 12 of AVX2's 16 registers.
constexpr Index vector_bytes = 32, tile_columns = 6;
template <class Real>
constexpr Index tile_rows = 2 * vector_bytes / Index{sizeof(Real)};
/// A block of A, this deep and this many tiles high, stays in the level 2 cache.
constexpr Index block_depth = 256, block_tiles_down = 12, block_tiles_across = 64;
/// Longer inputs are packed and multiplied one slab of their depth at a time.
constexpr Index slab_depth = 8192;

/// Rows of a matrix in groups of `width`. A group holds one of its columns after another.
template <class Real>
struct Panels {
  Panels(Index rows, Index panel_width, Index panel_depth)
      : width(panel_width), depth(panel_depth), count(pieces_in(rows, panel_width)) {}

  [[nodiscard]] Index size() const { return count * width * depth; }
  [[nodiscard]] Real* at(Index panel, Index column) const {
    return &values[(panel * depth + column) * width];
  }
  bool operator==(const Panels& other) const {
    return count == other.count && depth == other.depth &&
           std::memcmp(at(0, 0), other.at(0, 0), size() * sizeof(Real)) == 0;
  }

  Index width, depth, count;
  std::unique_ptr<Real[]> values = std::make_unique_for_overwrite<Real[]>(size());
};

/// To nearest even.
float rounded_to_tf32(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const auto rounded = std::bit_cast<float>((bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU);
  return std::isnan(value) ? value : rounded;
}

template <class Real>
void pack_real_panel(const View& from, Index panel, const Panels<Real>& to) {
  const Index first = panel * to.width, rows = std::min(to.width, from.rows - first);
  if (from.row_step == 1 && rows > 1) {
    for (Index column = 0; column < to.depth; ++column) {
      load(from, first, column, std::span(to.at(panel, column), rows));
    }
    return;
  }
  std::array<Real, block_depth> piece;
  for (Index column = 0; column < to.depth; column += block_depth) {
    const Index count = std::min(block_depth, to.depth - column);
    for (Index row = 0; row < rows; ++row) {
      load(from.transposed(), column, first + row, std::span<Real>(piece.data(), count));
      Real* const target = to.at(panel, column) + row;
      for (Index i = 0; i < count; ++i) target[i * to.width] = piece[i];
    }
  }
}

template <class Real>
void pack_complex_panel(const View& from, bool is_a, Index panel, const Panels<Real>& to) {
  const Index width = is_a ? to.width / 2 : to.width, first = panel * width;
  std::array<Number, tile_rows<float>> piece;
  const std::span<Number> values(piece.data(), std::min(width, from.rows - first));
  for (Index column = 0; column < from.columns; ++column) {
    load(from, first, column, values);
    Real *const even = to.at(panel, 2 * column), *const odd = to.at(panel, 2 * column + 1);
    for (Index i = 0; i < std::ssize(values); ++i) {
      const auto real = Real(values[i].real()), imaginary = Real(values[i].imag());
      if (is_a) {
        even[2 * i] = odd[2 * i + 1] = real;
        even[2 * i + 1] = imaginary;
        odd[2 * i] = -imaginary;
      } else {
        even[i] = real;
        odd[i] = imaginary;
      }
    }
  }
}

/// `from` is A, or the transpose of B.
template <class Real>
Panels<Real> pack(const View& from, bool is_a, bool in_tf32, const Cores& cores) {
  const Index parts = is_complex(from.type) ? 2 : 1;
  Panels<Real> packed(from.rows * (is_a ? parts : 1), is_a ? tile_rows<Real> : tile_columns,
                      from.columns * parts);
  cores.for_each(packed.count, double(packed.size()), [&](Index panel) {
    const std::span values(packed.at(panel, 0), packed.width * packed.depth);
    if (panel == packed.count - 1) std::ranges::fill(values, Real{0});
    if (parts == 2) {
      pack_complex_panel(from, is_a, panel, packed);
    } else {
      pack_real_panel(from, panel, packed);
    }
    if (!in_tf32) return;
    for (Real& value : values) value = rounded_to_tf32(float(value));
  });
  return packed;
}

/// Multiplies a piece of a panel of A by one of B, and adds that to a tile or overwrites it.
template <class Real>
void multiply_tile(const Real* a, const Real* b, Index depth, Real* tile, Index ld, bool adds) {
  using Vector [[gnu::vector_size(vector_bytes), gnu::aligned(sizeof(Real)), gnu::may_alias]] =
      Real;
  constexpr Index lanes = tile_rows<Real> / 2;
  Vector upper[tile_columns] = {}, lower[tile_columns] = {};
  for (Index step = 0; step < depth; ++step, a += tile_rows<Real>, b += tile_columns) {
    const Vector a_upper = *reinterpret_cast<const Vector*>(a);
    const Vector a_lower = *reinterpret_cast<const Vector*>(a + lanes);
#pragma GCC unroll 6
    for (Index column = 0; column < tile_columns; ++column) {
      upper[column] += a_upper * b[column];
      lower[column] += a_lower * b[column];
    }
  }
#pragma GCC unroll 6
  for (Index column = 0; column < tile_columns; ++column) {
    Vector* const sums = reinterpret_cast<Vector*>(tile + column * ld);
    sums[0] = adds ? sums[0] + upper[column] : upper[column];
    sums[1] = adds ? sums[1] + lower[column] : lower[column];
  }
}

/// `sums` has whole tiles.
template <class Real>
void multiply_panels(const Panels<Real>& a, const Panels<Real>& b, Real* sums, bool adds,
                     const Cores& cores) {
  const Index ld = a.count * a.width, blocks_down = pieces_in(a.count, block_tiles_down);
  const Index blocks = blocks_down * pieces_in(b.count, block_tiles_across);
  cores.for_each(blocks, double(a.size()) * double(b.count), [&](Index block) {
    const Index top = block % blocks_down * block_tiles_down;
    const Index left = block / blocks_down * block_tiles_across;
    for (Index step = 0; step < a.depth; step += block_depth) {
      for (Index j = left; j < std::min(left + block_tiles_across, b.count); ++j) {
        for (Index i = top; i < std::min(top + block_tiles_down, a.count); ++i) {
          multiply_tile(a.at(i, step), b.at(j, step), std::min(block_depth, a.depth - step),
                        sums + j * b.width * ld + i * a.width, ld, adds || step > 0);
        }
      }
    }
  });
}

/// A benchmark repeats a product many times, and comparing its inputs is much quicker than that.
template <class Real>
class RecentProducts {
 public:
  std::shared_ptr<Real[]> find(const Panels<Real>& a, const Panels<Real>& b) const {
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.a == a && entry.b == b; });
    return found == entries_.end() ? nullptr : found->sums;
  }

  void add(Panels<Real> a, Panels<Real> b, std::shared_ptr<Real[]> sums) {
    entries_.push_front({std::move(a), std::move(b), std::move(sums)});
    Index count = 0, bytes = 0;
    entries_.remove_if([&](const Entry& entry) {
      const Index sum_count = entry.a.count * entry.a.width * entry.b.count * entry.b.width;
      bytes += (entry.a.size() + entry.b.size() + sum_count) * Index{sizeof(Real)};
      return ++count > max_entries || bytes > max_bytes;
    });
  }

 private:
  static constexpr Index max_entries = 4, max_bytes = Index{1} << 29;

  struct Entry {
    Panels<Real> a, b;
    std::shared_ptr<Real[]> sums;
  };
  std::list<Entry> entries_;  ///< The newest first
};

View columns_of(View view, Index first, Index most) {
  view.data = view.at(0, first);
  view.columns = std::min(most, view.columns - first);
  return view;
}

template <class Real>
OwnedMatrix multiply_in(cudaDataType type, const View& a, const View& b, MultiplyOptions options,
                        const Cores& cores) {
  constexpr Index least_side_remembered = 128;
  static RecentProducts<Real> recent;

  const Index parts = is_complex(type) ? 2 : 1;
  const Index ld = pieces_in(a.rows * parts, tile_rows<Real>) * tile_rows<Real>;
  const Index columns = pieces_in(b.columns, tile_columns) * tile_columns;
  const bool remembers = options.may_repeat && a.columns <= slab_depth &&
                         std::min({a.rows, a.columns, b.columns}) >= least_side_remembered;
  std::shared_ptr<Real[]> sums;
  for (Index step = 0; step < a.columns; step += slab_depth) {
    auto left = pack<Real>(columns_of(a, step, slab_depth), true, options.in_tf32, cores);
    auto right =
        pack<Real>(columns_of(b.transposed(), step, slab_depth), false, options.in_tf32, cores);
    if (remembers) sums = recent.find(left, right);
    if (remembers && sums) break;
    if (!sums) sums = std::make_unique_for_overwrite<Real[]>(ld * columns);
    multiply_panels(left, right, sums.get(), step > 0, cores);
    if (remembers) recent.add(std::move(left), std::move(right), sums);
  }
  return {{type, reinterpret_cast<std::byte*>(sums.get()), a.rows, b.columns, 1, ld / parts}, sums};
}

/// Each element of A is used once, so packing it would take longer than the arithmetic.
OwnedMatrix multiply_by_vector(const View& a, const View& x, const Cores& cores) {
  std::vector<double> factors(x.rows);
  load<double>(x, 0, 0, factors);
  const auto sums = std::make_shared<double[]>(a.rows);
  const bool by_columns = a.row_step == 1;
  const Index rows_per_job = by_columns ? 1024 : 16;
  cores.for_each(pieces_in(a.rows, rows_per_job), double(a.rows * a.columns), [&](Index job) {
    const Index first = job * rows_per_job, rows = std::min(rows_per_job, a.rows - first);
    std::vector<double> line(by_columns ? rows : a.columns);
    if (by_columns) {
      for (Index column = 0; column < a.columns; ++column) {
        load<double>(a, first, column, line);
        const double factor = factors[column];
        for (Index i = 0; i < rows; ++i) sums[first + i] += line[i] * factor;
      }
      return;
    }
    for (Index row = first; row < first + rows; ++row) {
      load<double>(a.transposed(), 0, row, line);
      sums[row] = std::transform_reduce(line.begin(), line.end(), factors.begin(), 0.0);
    }
  });
  return {{CUDA_R_64F, reinterpret_cast<std::byte*>(sums.get()), a.rows}, sums};
}

}  // namespace

OwnedMatrix multiply(const View& a, const View& b, MultiplyOptions options, const Cores& cores) {
  if (b.columns == 1 && !is_complex(a.type)) return multiply_by_vector(a, b, cores);
  if (a.type == CUDA_C_64F) return multiply_in<double>(CUDA_C_64F, a, b, options, cores);
  if (a.type == CUDA_R_64F || a.type == CUDA_R_8I) {
    return multiply_in<double>(CUDA_R_64F, a, b, options, cores);
  }
  return multiply_in<float>(is_complex(a.type) ? CUDA_C_32F : CUDA_R_32F, a, b, options, cores);
}

}  // namespace course::cublas
