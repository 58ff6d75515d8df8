#include "matmul.hpp"
#include "product_marks.hpp"

using namespace course::grading;

namespace {

constexpr double fragment_products = 1.0 * marked.m * marked.n * marked.k / (16 * 16 * 16);
constexpr double fragment_bytes = 16 * 16 * sizeof(half);

void require_any_shape(Product<half> multiply) {
  const Shape shape =
      GENERATE(Shape{16, 16, 16}, Shape{16, 48, 32}, Shape{144, 112, 48}, Shape{80, 272, 16},
               Shape{32, 16, 208}, Shape{0, 16, 16}, Shape{16, 0, 16}, Shape{16, 32, 0},
               Shape{128, 48, 64}, Shape{48, 128, 64}, Shape{128, 128, 16}, Shape{2192, 144, 16},
               Shape{144, 2192, 16}, Shape{16, 16, 1040}, largest_output, largest);
  require_shape(multiply, shape);
}

// A warp has so much to do here that one block of four on each multiprocessor is a fair design.
void require_whole_gpu(Product<half> multiply) {
  require_spread(large_product(multiply, largest_output), {.blocks = 80, .threads = 10'000});
}

void require_tensor_cores(const Cost& cost) {
  const auto sass = busiest_sass(cost);
  const auto scalar = sass.find("FFMA");
  REQUIRE_OR_SAY(sass.count("HMMA") > 0,
                 "The kernel's SASS has no HMMA, so the tensor cores are idle.\n{}\nMultiply "
                 "fragments with wmma::mma_sync.",
                 scalar.empty() ? "" : at_instruction(scalar.front(), "does one multiply-add"));
  REQUIRE_OR_SAY(cost.total.matrix_operations >= fragment_products,
                 "The tensor cores ran {} operations, and this product needs at least {}. The rest "
                 "was done without them. Multiply every pair of fragments with wmma::mma_sync.",
                 cost.total.matrix_operations, fragment_products);
}

void require_fragment_reuse(const Cost& cost, Step step, bool from_shared) {
  require_mark(
      cost, step,
      {.what = "fragments loaded per product of two fragments",
       .count =
           [=](const Counters& c) {
             const auto bytes = from_shared ? c.shared_loads : c.global_loads;
             return bytes.bytes / fragment_bytes;
           },
       .per = fragment_products,
       .at_most = 0.75,
       .advice =
           "Let a warp with R x R accumulators load R fragments of a and R of b, and then multiply "
           "each by each. It then needs 2 / R loads per product, which is 0.5 for R = 4."});
}

void require_staging(const Cost& cost, Step step) {
  require_tensor_cores(cost);
  require_mark(cost, step,
               {.what = "fragments' worth of global loads per product of two fragments",
                .count = [](const Counters& c) { return c.global_loads.bytes / fragment_bytes; },
                .per = fragment_products,
                .at_most = 0.375,
                .advice = "Let the block load each slice once, and its warps take their "
                          "fragments from shared memory."});
  require_16_byte_loads(cost, step, "16 bytes", "Copy eight halves at a time, as one int4.");
  require_fragment_reuse(cost, Step::earlier, true);
  require_mark(
      cost, step,
      {.what = "passes through the banks for every 128 bytes read",
       .count = [](const Counters& c) { return c.shared_loads.wavefronts; },
       .per = cost.total.shared_loads.bytes / 128.0,
       .at_most = 1.25,
       .advice = "A fragment is read from shared memory eight rows at a time, 16 bytes from each. "
                 "Those fall in different banks if a row of the slice is an odd number of 16-byte "
                 "pieces long. Choose a `padding` that makes it so."});
}

}  // namespace

TEST_CASE_METHOD(Check, "matmul_fragments is within tolerance", "[fragments][step:1][gpu]") {
  require_any_shape(matmul_fragments);
}

TEST_CASE_METHOD(Check, "tensor cores do the arithmetic", "[hmma][step:1]") {
  const Cost cost = require_product(matmul_fragments, marked);
  require_tensor_cores(cost);
  note("the SASS has " + busiest_sass(cost).find("HMMA").front().mnemonic());
  require_whole_gpu(matmul_fragments);
}

TEST_CASE_METHOD(Check, "matmul_reuse is within tolerance", "[reuse][step:2][gpu]") {
  require_any_shape(matmul_reuse);
}

TEST_CASE_METHOD(Check, "a warp reuses its fragments", "[fragment-reuse][step:2]") {
  const Cost cost = require_product(matmul_reuse, marked);
  require_tensor_cores(cost);
  require_fragment_reuse(cost, Step::this_one,
                         cost.total.shared_loads.bytes > cost.total.global_loads.bytes);
  require_whole_gpu(matmul_reuse);
}

TEST_CASE_METHOD(Check, "matmul_shared is within tolerance", "[shared][step:3][gpu]") {
  require_any_shape(matmul_shared);
}

TEST_CASE_METHOD(Check, "warps read shared slices without conflicts", "[staging][step:3]") {
  require_staging(require_product(matmul_shared, marked), Step::this_one);
  require_whole_gpu(matmul_shared);
}

TEST_CASE_METHOD(Check, "matmul_pipeline is within tolerance", "[pipeline][step:4][gpu]") {
  require_any_shape(matmul_pipeline);
}

TEST_CASE_METHOD(Check, "the tensor cores work while the next slice arrives", "[ahead][step:4]") {
  const Cost cost = require_product(matmul_pipeline, marked);
  require_hidden_loads(cost, "HMMA", 16,
                       "Request the next slice before multiply(), and wait for it afterwards.");
  require_staging(cost, Step::earlier);
  require_whole_gpu(matmul_pipeline);
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
