#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "transpose.hpp"

using namespace course::grading;

namespace {

using Transpose = void (*)(const float*, float*, int, int);

/// Transposes a random matrix inside `run`, and checks the result.
void require_right(Transpose transpose, int rows, int cols,
                   const std::function<void(const std::function<void()>&)>& run) {
  const auto values = random_floats(std::size_t{1} * rows * cols);
  const DeviceBuffer in(values, {.before = 4}), out(poisoned<float>(values.size()), {.before = 4});
  run([&] { transpose(in.data(), out.data(), rows, cols); });
  std::vector<float> expected(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) expected[i % cols * rows + i / cols] = values[i];
  REQUIRE_THAT(out.read(), EqualTo(expected).named("out").with_columns(rows));
  REQUIRE_THAT(in.read(), EqualTo(values).named("in").with_columns(cols));
}

constexpr int largest_square = 31'620;

LargeProblem large_problem(Transpose transpose, int rows, int cols) {
  LargeProblem problem;
  const auto in = problem.input<float>("in", rows * cols);
  const auto out = problem.output<float>("out", rows * cols);
  problem.solve = [=] { transpose(in.data(), out.data(), rows, cols); };
  problem.expected = [=](std::size_t i) { return in[i % rows * cols + i / rows]; };
  problem.sampling.blocks = 8;
  return problem;
}

void require_any_shape(Transpose transpose) {
  using Shape = std::pair<int, int>;
  const auto [rows, cols] =
      GENERATE(Shape{64, 64}, Shape{256, 128}, Shape{128, 256}, Shape{4, 4}, Shape{68, 36},
               Shape{260, 132}, Shape{1092, 68}, Shape{12, 1092}, Shape{0, 8}, Shape{8, 0},
               Shape{largest_square, largest_square}, Shape{500'000, 2000}, Shape{2000, 500'000});
  CASE("{} x {}", rows, cols);
  if (rows * cols < large_sizes.front()) {
    require_right(transpose, rows, cols, [](const auto& solve) { solve(); });
  } else if (!on_gpu()) {
    require_right_in_sample(large_problem(transpose, rows, cols));
  }
}

constexpr int counted_rows = 1024, counted_cols = 256;
constexpr double matrix_bytes = 1.0 * counted_rows * counted_cols * sizeof(float);

Cost cost_of_transpose(Transpose transpose) {
  Cost cost;
  require_right(transpose, counted_rows, counted_cols,
                [&](const auto& solve) { cost = cost_of(solve); });
  return cost;
}

void require_bulk_copies(const Cost& cost) {
  const auto bulk = [](const Counters& c) { return c.bulk_load_bytes + c.bulk_store_bytes; };
  REQUIRE_OR_SAY(
      cost.total.bulk_load_bytes >= matrix_bytes && cost.total.bulk_store_bytes >= matrix_bytes,
      "Bulk copies loaded {} bytes and stored {}, of a matrix of {}. Move all of it with load_box "
      "and store_box, and none with the threads' own loads and stores.",
      cost.total.bulk_load_bytes, cost.total.bulk_store_bytes, matrix_bytes);
  require_mark(cost, {.what = "times the bytes of the matrix moved by bulk copies",
                      .count = bulk,
                      .per = matrix_bytes,
                      .at_most = 2,
                      .advice = "Let one thread of the block start each copy, and load each tile "
                                "once."});
  require_mark(
      cost,
      {.what = "bytes of global memory loaded or stored by the threads themselves",
       .count = [](const Counters& c) { return c.global_loads.bytes + c.global_stores.bytes; },
       .at_most = 0,
       .advice = "Let the threads work only on the tiles in shared memory."});
  require_mark(cost, {.what = "stores may still read shared memory when their block ends",
                      .count = [](const Counters& c) { return c.unawaited_bulk_stores; },
                      .at_most = 0,
                      .advice = "Let the thread that stores call commit_stores() each time, and "
                                "wait_for_stores_to_read() after the last."});
}

void require_no_bank_conflicts(const Cost& cost) {
  require_few_bank_conflicts(
      cost, 1.25,
      "The same piece of every row lies in the same four banks. Have the load swizzle the panel, "
      "and look for the piece where that puts it.");
}

void require_whole_gpu(Transpose transpose) {
  CASE("{0} x {0}", largest_square);
  require_spread(large_problem(transpose, largest_square, largest_square), over_whole_gpu);
}

}  // namespace

TEST_CASE_METHOD(Check, "transpose_tiles is right for any shape", "[tiles][step:1][gpu]") {
  require_any_shape(transpose_tiles);
}

TEST_CASE_METHOD(Check, "bulk copies move the matrix", "[bulk][step:1]") {
  require_bulk_copies(cost_of_transpose(transpose_tiles));
  require_whole_gpu(transpose_tiles);
}

TEST_CASE_METHOD(Check, "a tile is turned without bank conflicts", "[banks][step:2]") {
  require_no_bank_conflicts(cost_of_transpose(transpose_tiles));
}

TEST_CASE_METHOD(Check, "transpose_pipeline is right for any shape", "[pipeline][step:3][gpu]") {
  require_any_shape(transpose_pipeline);
}

TEST_CASE_METHOD(Check, "the next tile arrives while one is turned", "[ahead][step:3]") {
  const Cost cost = cost_of_transpose(transpose_pipeline);
  require_bulk_copies(cost);
  const double overlapped = 100 * cost.total.overlapped_bulk_load_bytes / matrix_bytes;
  const std::string figure =
      fmt::format("{:.0f}% of the matrix is loaded while an earlier tile is turned", overlapped);
  REQUIRE_OR_SAY(overlapped >= 60,
                 "{}; the target is at least 60%.\nStart the load of the next tile before you turn "
                 "this one, on another barrier, and wait for it only afterwards. Give each block "
                 "at least three tiles.",
                 figure);
  note(figure);
  require_no_bank_conflicts(cost);
  require_whole_gpu(transpose_pipeline);
}

TEST_CASE_METHOD(Check, "embeds an sm_90 cubin", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_90"}));
}
