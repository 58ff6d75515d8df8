/// \file
/// The product of two matrices: blocked for the caches, in vector code, on all cores.
#pragma once

#include "cublas/compute/cores.hpp"

#include <memory>

namespace course::cublas {

/// A matrix that owns its elements.
struct OwnedMatrix {
  View view;
  std::shared_ptr<void> storage;
};

struct MultiplyOptions {
  bool in_tf32 = false;     ///< Rounds float inputs to 10 bits, as tensor cores do
  bool may_repeat = false;  ///< Remembers a large product, and gives it again for the same numbers
};

/// `a` times `b`, which have one type and no size of 0. The sums are floats for a product of
/// matrices of floats or narrower floats, and otherwise doubles. Only one thread at a time may set
/// `may_repeat`.
OwnedMatrix multiply(const View& a, const View& b, MultiplyOptions options, const Cores& cores);

}  // namespace course::cublas
