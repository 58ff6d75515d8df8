// Known answers of the lessons. The model is judged on these, and must never be tuned to them.
#include <cuda_pipeline_primitives.h>
#include <mma.h>

#include <cmath>
#include <cstddef>

#include "timing.cuh"

// Each answer defines the same names, and so gets a namespace. Their shared headers come first.
#include "edges.cuh"
#include "kernels.hpp"
#include "matmul.hpp"

namespace bias_starter {
#include "tests/lessons/09-coalescing/starter/add_bias.cu"
}
namespace bias_one_float {
#include "tests/lessons/09-coalescing/answers/one_float.cu"
}
namespace bias_solution {
#include "solutions/09-coalescing/add_bias.cu"
}
namespace transpose_starter {
#include "tests/lessons/10-transpose/starter/transpose.cu"
}
namespace transpose_solution {
#include "solutions/10-transpose/transpose.cu"
}
namespace sum_starter {
#include "tests/lessons/11-reduction/starter/sum.cu"
}
namespace sum_one_thread {
#include "tests/lessons/11-reduction/answers/one_thread.cu"
}
namespace sum_solution {
#include "solutions/11-reduction/sum.cu"
}
namespace histogram_starter {
#include "tests/lessons/12-histogram/starter/histogram.cu"
}
namespace histogram_solution {
#include "solutions/12-histogram/histogram.cu"
}
namespace scan_solution {
#include "solutions/13-scan/scan.cu"
}
namespace occupancy_starter {
#include "tests/lessons/14-occupancy/starter/gravity.cu"
#include "tests/lessons/14-occupancy/starter/lookup.cu"
#include "tests/lessons/14-occupancy/starter/nearest.cu"
}  // namespace occupancy_starter
namespace occupancy_solution {
#include "solutions/14-occupancy/gravity.cu"
#include "solutions/14-occupancy/lookup.cu"
#include "solutions/14-occupancy/nearest.cu"
}  // namespace occupancy_solution
namespace first_steps {
#include "solutions/16-matmul/step1_naive.cu"
#include "solutions/16-matmul/step2_shared.cu"
}  // namespace first_steps
namespace third_step {
#include "solutions/16-matmul/step3_registers.cu"
}
namespace last_steps {
#include "solutions/16-matmul/step4_vectors.cu"
#include "solutions/16-matmul/step5_prefetch.cu"
}  // namespace last_steps
namespace tensor_cores {
#include "solutions/17-tensor-cores/step1_fragments.cu"
#include "solutions/17-tensor-cores/step2_reuse.cu"
#include "solutions/17-tensor-cores/step3_shared.cu"
#include "solutions/17-tensor-cores/step4_pipeline.cu"
}  // namespace tensor_cores

void cases() {
  const int n = 12 * mega;
  const Words big = floats(n), small = floats(2 * mega);
  call("09/starter", bias_starter::add_bias, big, big, n, 1);
  call("09/one-float", bias_one_float::add_bias, big, big, n, 1);
  call("09/solution", bias_solution::add_bias, big, big, n, 1);
  call("10/starter", transpose_starter::transpose, big, big, 3000, 4000);
  call("10/solution", transpose_solution::transpose, big, big, 3000, 4000);

  // The host functions of lessons 11 and 12 also clear their results, which is not to be timed.
  kernel("11/starter", sum_starter::sum_kernel, threads(mega, sum_starter::threads_per_block),
         small, mega, floats(1));
  kernel("11/one-thread", sum_one_thread::sum_kernel,
         threads(4 * mega, sum_one_thread::threads_per_block), big, 4 * mega, floats(1));
  kernel("11/solution", sum_solution::sum_kernel, threads(mega / 4, 512), floats(16 * mega),
         16 * mega, floats(1));
  const Words bytes = random_ints(8 * mega, ~0U);
  kernel("12/starter", histogram_starter::histogram_kernel,
         threads(2 * mega, histogram_starter::threads_per_block), bytes, 2 * mega, floats(256));
  kernel("12/solution", histogram_solution::histogram_kernel, threads(mega / 8, 512), bytes,
         32 * mega, floats(256));
  call("13/solution", scan_solution::scan, big, big, n, small);

  const Words points = random_floats(128), queries = random_floats(mega),
              keys = random_ints(8 * mega, table_size);
  call("14/nearest-starter", occupancy_starter::nearest, points, 64, queries, small, 128 * kilo);
  call("14/nearest-solution", occupancy_solution::nearest, points, 64, queries, small, 128 * kilo);
  call("14/gravity-starter", occupancy_starter::gravity, queries, small, 3584, 128);
  call("14/gravity-solution", occupancy_solution::gravity, queries, small, 3584, 128);
  call("14/lookup-starter", occupancy_starter::lookup, small, keys, big, 8 * mega);
  call("14/lookup-solution", occupancy_solution::lookup, small, keys, big, 8 * mega);

  const Words c = floats(4 * mega);
  call("16/naive", first_steps::matmul_naive, small, small, c, 768, 768, 128);
  call("16/shared", first_steps::matmul_shared, small, small, c, 768, 768, 256);
  call("16/registers", third_step::matmul_registers, small, small, c, 2048, 2048, 128);
  call("16/vectors", last_steps::matmul_vectors, small, small, c, 2048, 2048, 128);
  call("16/prefetch", last_steps::matmul_prefetch, small, small, c, 2048, 2048, 128);
  call("17/fragments", tensor_cores::matmul_fragments, small, small, c, 1024, 1024, 512);
  call("17/reuse", tensor_cores::matmul_reuse, small, small, c, 2048, 2048, 512);
  call("17/shared", tensor_cores::matmul_shared, small, small, c, 2048, 2048, 512);
  call("17/pipeline", tensor_cores::matmul_pipeline, small, small, c, 2048, 2048, 512);
}
