#include <catch2/generators/catch_generators_range.hpp>

#include "matmul.hpp"
#include "product_marks.hpp"

using namespace course::grading;

namespace {

void require_any_shape(Product<float> multiply, const std::vector<Shape>& more = {}) {
  std::vector<Shape> shapes{
      {32, 32, 32},  {1, 1, 1},     {3, 5, 7},      {31, 33, 67},   {129, 127, 17}, {20, 260, 36},
      {263, 12, 10}, {9, 30, 132},  {0, 4, 4},      {4, 0, 4},      {5, 4, 0},      {128, 37, 32},
      {37, 128, 32}, {128, 128, 5}, {2200, 130, 3}, {130, 2200, 3}, {3, 4, 4100}};
  shapes.insert(shapes.end(), more.begin(), more.end());
  shapes.insert(shapes.end(), {largest_output, largest});
  require_shape(multiply, GENERATE_COPY(from_range(shapes)));
}

void require_whole_gpu(Product<float> multiply) {
  require_spread(large_product(multiply, largest_output), over_whole_gpu);
}

// The counters see the PTX, and ptxas adds its spills later.
void require_few_spills(const Cost& cost) {
  const auto sass = busiest_sass(cost);
  const std::size_t spills = sass.count("LDL") + sass.count("STL");
  REQUIRE_OR_SAY(
      10 * spills <= sass.count("FFMA"),
      "The SASS has {} LDL and STL for {} FFMA; the target is at most one for every ten.\n{}"
      "The sums do not fit in the registers that the kernel is allowed. Give each thread "
      "fewer, or loosen the launch bounds, as in lesson 14.",
      spills, sass.count("FFMA"), lines_with(sass, {"LDL", "STL"}));
}

void require_global_reuse(const Cost& cost, Step step) {
  Mark target{.what = "floats loaded from global memory per multiply-add",
              .count = [](const Counters& c) { return c.global_loads.bytes / 4.0; },
              .per = marked.multiply_adds(),
              .at_most = 0.125,
              .advice =
                  "Let the block load each value of a slice once, into shared memory, and let its "
                  "threads read it from there. A tile of T x T then needs 2 / T floats per "
                  "multiply-add, which is 0.0625 for T = 32."};
  // The counters name the line inside load_one. The SASS also knows who called it.
  if (misses(cost, target)) target.advice.insert(0, lines_with(busiest_sass(cost), {"LDG"}));
  require_mark(cost, step, target);
}

void require_register_tiles(const Cost& cost, Step step) {
  require_mark(cost, step,
               {.what = "floats read from shared memory per multiply-add",
                .count = [](const Counters& c) { return c.shared_loads.bytes / 4.0; },
                .per = marked.multiply_adds(),
                .at_most = 0.5,
                .advice = "Let a thread with R x R sums read R values of a and R of b into "
                          "registers, and then multiply each by each. It then needs 2 / R floats "
                          "per multiply-add, which is 0.25 for R = 8."});
  require_mark(cost, Step::earlier,
               {.what = "floats written to local memory per multiply-add",
                .count = [](const Counters& c) { return c.local_stores.bytes / 4.0; },
                .per = marked.multiply_adds(),
                .at_most = 0.02,
                .advice = "An array stays in registers only if every loop that indexes it "
                          "is unrolled, as in lesson 14."});
  require_few_spills(cost);
  require_global_reuse(cost, Step::earlier);
}

void require_wide_loads(const Cost& cost, Step step) {
  require_16_byte_loads(cost, step, "four floats",
                        "Load from global memory with load_four, which moves four floats with one "
                        "instruction, LDG.E.128.");

  // ptxas joins neighbouring shared loads by itself, so this target is on the SASS.
  const auto sass = busiest_sass(cost);
  auto loads = sass.find("LDS");
  std::erase_if(loads, [](const auto& load) { return load.predicate == "@!PT"; });  // Never run
  const auto narrow = std::ranges::find_if(loads, [](const auto& i) { return !i.is("LDS.128"); });
  const std::string figure = fmt::format("{} LDS for {} FFMA", loads.size(), sass.count("FFMA"));
  if (loads.size() * 10 > sass.count("FFMA")) {
    std::string cause = "Each value must feed more multiply-adds.";
    if (narrow != loads.end() && !narrow->source.empty()) {
      const auto& line = narrow->source.front();
      cause = at_line(line.file, line.line, narrow->mnemonic() + " reads fewer than four floats");
    }
    fail(
        fmt::format("The SASS has {}; the target is at most one for every ten.\n{}\nAn LDS is a "
                    "load from shared memory. Read four neighbouring floats with each, as "
                    "copy_four does, from an address that is a multiple of 16.",
                    figure, cause));
  }
  if (step == Step::this_one) note(figure);
  require_register_tiles(cost, Step::earlier);
}

}  // namespace

TEST_CASE_METHOD(Check, "matmul_naive is right for any shape", "[naive][step:1][gpu]") {
  require_any_shape(matmul_naive);
}

TEST_CASE_METHOD(Check, "a warp's loads and stores are coalesced", "[sectors][step:1]") {
  require_coalesced(require_product(matmul_naive, {.m = 64, .n = 64, .k = 64}), 1.05,
                    "The threads of a warp differ in threadIdx.x. Let that choose the column of c, "
                    "so that they touch neighbouring addresses in b and c.");
  require_whole_gpu(matmul_naive);
}

TEST_CASE_METHOD(Check, "matmul_shared is right for any shape", "[shared][step:2][gpu]") {
  require_any_shape(matmul_shared);
}

TEST_CASE_METHOD(Check, "a block reuses what it loads", "[global-reuse][step:2]") {
  const Cost cost = require_product(matmul_shared, marked);
  require_global_reuse(cost, Step::this_one);
  require_few_bank_conflicts(cost, 1.5,
                             "Let threadIdx.x choose the column of a shared tile, which is its "
                             "last index, so that the threads of a warp use different banks.");
  require_whole_gpu(matmul_shared);
}

TEST_CASE_METHOD(Check, "matmul_registers is right for any shape", "[registers][step:3][gpu]") {
  require_any_shape(matmul_registers);
}

TEST_CASE_METHOD(Check, "a thread reuses what it reads", "[shared-reuse][step:3]") {
  require_register_tiles(require_product(matmul_registers, marked), Step::this_one);
  require_whole_gpu(matmul_registers);
}

TEST_CASE_METHOD(Check, "matmul_vectors is right for any shape", "[vectors][step:4][gpu]") {
  require_any_shape(matmul_vectors);
}

TEST_CASE_METHOD(Check, "each load moves four floats", "[wide][step:4]") {
  require_wide_loads(require_product(matmul_vectors, marked), Step::this_one);
  require_whole_gpu(matmul_vectors);
}

TEST_CASE_METHOD(Check, "matmul_prefetch is right for any shape", "[prefetch][step:5][gpu]") {
  // Whole tiles, for step 6: with no slice, one and three, and with m and n apart. Then each side
  // alone is one too long.
  require_any_shape(
      matmul_prefetch,
      {{128, 128, 0}, {256, 128, 8}, {128, 256, 24}, {129, 128, 8}, {128, 129, 8}, {128, 128, 9}});
}

TEST_CASE_METHOD(Check, "arithmetic hides the wait for the next slice", "[ahead][step:5]") {
  const Cost cost = require_product(matmul_prefetch, marked);
  require_hidden_loads(cost, "FFMA", 128,
                       "Fetch the next slice before multiply(), and stash it only afterwards.");
  require_wide_loads(cost, Step::earlier);
  require_whole_gpu(matmul_prefetch);
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
