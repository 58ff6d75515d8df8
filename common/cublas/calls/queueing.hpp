/// \file
/// Puts a cuBLAS function in its stream, where it runs as late as any other work.
#pragma once

#include "cublas/operands/routine.hpp"

#include <functional>
#include <vector>

namespace course::cublas {

struct Work {
  cudaStream_t stream = nullptr;
  // All that it may touch.
  std::vector<Operand> operands;
  std::vector<Factor> factors;
  bool rounds = true;  ///< Its results may differ from cuBLAS's in their last bits
  bool waits = false;  ///< The host waits for it
};

void queue_work(Work work, std::function<void(Routine&)> body);

}  // namespace course::cublas
