/// \file
/// The arithmetic of the functions on vectors, and of geam. It is all done in double.
#pragma once

#include "cublas/compute/view.hpp"

namespace course::cublas {

/// `to` = alpha x + beta y. A view that has no data is left out, and `to` may be either.
void add_scaled(Number alpha, const View& x, Number beta, const View& y, const View& to);
/// (x, y) = (c x + s y, c y - s x), for real vectors.
void rotate(const View& x, const View& y, double c, double s);
void copy_elements(const View& from, const View& to);
void swap_elements(const View& x, const View& y);

Number dot_product(const View& x, const View& y);
double euclidean_norm(const View& x);
// For these, the magnitude of a complex number is the sum of those of its parts.
double sum_of_magnitudes(const View& x);
/// Counted from 1. The first of equals wins, and NaNs are passed over.
Index place_of_extreme(const View& x, bool largest);

}  // namespace course::cublas
