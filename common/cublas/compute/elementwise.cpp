#include "cublas/compute/elementwise.hpp"

#include "cublas/compute/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace course::cublas {
namespace {

/// A transposed matrix has one cache line for each row of a piece, which serves the next columns
/// too.
constexpr Index piece_rows = 256;

/// Calls `visit(row, column, xs, ys)` with each piece of a column of x and y, which have the shape
/// of `shape`. The piece of a view that has no data is not filled in.
template <class Value>
void for_each_piece(const View& shape, const View& x, const View& y, const auto& visit) {
  std::array<Value, piece_rows> x_piece{}, y_piece{};
  for (Index row = 0; row < shape.rows; row += piece_rows) {
    const Index count = std::min(piece_rows, shape.rows - row);
    const std::span<Value> xs(x_piece.data(), count), ys(y_piece.data(), count);
    for (Index column = 0; column < shape.columns; ++column) {
      if (x.data != nullptr) load(x, row, column, xs);
      if (y.data != nullptr) load(y, row, column, ys);
      visit(row, column, xs, ys);
    }
  }
}

template <class Value>
void add_scaled_in(Value alpha, const View& x, Value beta, const View& y, const View& to) {
  for_each_piece<Value>(to, x, y, [&](Index row, Index column, auto xs, auto ys) {
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const Value first = x.data != nullptr ? alpha * xs[i] : Value{};
      xs[i] = y.data != nullptr ? first + beta * ys[i] : first;
    }
    store<Value>(to, row, column, xs);
  });
}

template <class Value>
Value dot_product_in(const View& x, const View& y) {
  Value sum{};
  for_each_piece<Value>(x, x, y, [&](Index, Index, auto xs, auto ys) {
    for (std::size_t i = 0; i < xs.size(); ++i) sum += xs[i] * ys[i];
  });
  return sum;
}

/// Calls `visit(row, real, imaginary)` for each element of a vector.
void for_each_element(const View& x, const auto& visit) {
  const auto visit_piece = [&](Index row, Index, auto xs, auto) {
    for (const auto value : xs) visit(row++, std::real(value), std::imag(value));
  };
  if (is_complex(x.type)) return for_each_piece<Number>(x, x, {}, visit_piece);
  for_each_piece<double>(x, x, {}, visit_piece);
}

}  // namespace

void add_scaled(Number alpha, const View& x, Number beta, const View& y, const View& to) {
  if (is_complex(to.type)) return add_scaled_in(alpha, x, beta, y, to);
  add_scaled_in(alpha.real(), x, beta.real(), y, to);
}

void rotate(const View& x, const View& y, double c, double s) {
  for_each_piece<double>(x, x, y, [&](Index row, Index, auto xs, auto ys) {
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const double old_x = xs[i];
      xs[i] = c * old_x + s * ys[i];
      ys[i] = c * ys[i] - s * old_x;
    }
    store<double>(y, row, 0, ys);
    store<double>(x, row, 0, xs);
  });
}

void copy_elements(const View& from, const View& to) {
  const Index run = from.row_step == 1 && to.row_step == 1 ? from.rows : 1;
  for (Index row = 0; row < from.rows; row += run) {
    std::memmove(to.at(row, 0), from.at(row, 0), run * element_bytes(from.type));
  }
}

void swap_elements(const View& x, const View& y) {
  for (Index row = 0; row < x.rows; ++row) {
    std::swap_ranges(x.at(row, 0), x.at(row, 0) + element_bytes(x.type), y.at(row, 0));
  }
}

Number dot_product(const View& x, const View& y) {
  return is_complex(x.type) ? dot_product_in<Number>(x, y) : dot_product_in<double>(x, y);
}

// The elements are first scaled by a power of two, so that their squares cannot overflow.
double euclidean_norm(const View& x) {
  double largest = 0;
  for_each_element(x, [&](Index, double real, double imaginary) {
    largest = std::max({largest, std::abs(real), std::abs(imaginary)});
  });
  const double scale = std::isinf(largest) || largest == 0
                           ? 1
                           : std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1000, 1000));
  double sum = 0;
  for_each_element(x, [&](Index, double real, double imaginary) {
    sum += std::norm(Number(real * scale, imaginary * scale));
  });
  return std::sqrt(sum) / scale;
}

double sum_of_magnitudes(const View& x) {
  double sum = 0;
  for_each_element(x, [&](Index, double real, double imaginary) {
    sum += std::abs(real) + std::abs(imaginary);
  });
  return sum;
}

Index place_of_extreme(const View& x, bool largest) {
  Index place = 0;
  double extreme = largest ? -1 : INFINITY;
  for_each_element(x, [&](Index row, double real, double imaginary) {
    const double magnitude = std::abs(real) + std::abs(imaginary);
    if (largest ? magnitude > extreme : magnitude < extreme) {
      extreme = magnitude;
      place = row;
    }
  });
  return place + 1;
}

}  // namespace course::cublas
