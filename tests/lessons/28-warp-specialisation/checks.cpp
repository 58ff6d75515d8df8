#include "matmul.hpp"
#include "wgmma_marks.hpp"

using namespace course::grading;

namespace {

constexpr int multiprocessors = 132;

void require_separate_roles(const course::binary::Listing& sass) {
  const latency::Code& code = sass.instructions;
  for (std::size_t start = 0; start < code.size(); ++start) {
    if (!code[start].is("UTMALDG")) continue;
    const auto later = latency::reachable(code, start, [](std::size_t, int) { return false; });
    REQUIRE_OR_SAY(std::ranges::none_of(later, [&](auto i) { return code[i].is("HGMMA"); }),
                   "A thread that starts loads goes on to multiply.\n{}\nGive the producer's loop "
                   "and the consumers' loop one branch each of a single if and else.",
                   at_instruction(code[start], "starts a load"));
  }
}

// How many rows of a matrix the sampled blocks have read from, or how many columns.
enum class Lines { rows, columns };
std::size_t lines_read(const Launch& launch, const LargeBytes& matrix, Lines lines) {
  const auto address = reinterpret_cast<std::uintptr_t>(matrix.allocation());
  const auto buffer = launch.profile.sample.buffers.find(address);
  if (buffer == launch.profile.sample.buffers.end()) return 0;
  std::vector<bool> seen(longest_side);
  for (const auto& [begin, end] : buffer->second.read) {
    for (std::size_t i = begin / sizeof(half); i < end / sizeof(half); ++i) {
      seen[lines == Lines::rows ? i / longest_side : i % longest_side] = true;
    }
  }
  return std::ranges::count(seen, true);
}

// The elements of a * b. It works out a whole row at a time, which is far quicker.
class ProductByRows {
 public:
  ProductByRows(const LargeBytes& a, const LargeBytes& b, Shape shape)
      : a_(a), b_(b), n_(shape.n), k_(shape.k) {}

  double operator()(std::size_t index) {
    if (row_ != index / n_) multiply_row(index / n_);
    return sums_[index % n_];
  }

 private:
  void multiply_row(std::size_t row) {
    for (std::size_t i = wide_b_.size(); i < k_ * n_; ++i) wide_b_.push_back(element(b_, i));
    row_ = row;
    sums_.assign(n_, 0);
    for (std::size_t i = 0; i < k_; ++i) {
      const double factor = element(a_, row * k_ + i);
      for (std::size_t col = 0; col < n_; ++col) sums_[col] += factor * wide_b_[i * n_ + col];
    }
  }

  static double element(const LargeBytes& matrix, std::size_t i) {
    return matrix.load(matrix.on_host(i));
  }

  const LargeBytes& a_;
  const LargeBytes& b_;
  std::size_t n_, k_;
  std::optional<std::size_t> row_;
  std::vector<double> wide_b_, sums_;
};

// The first and the last blocks stand for all, and run to their ends.
LargeProblem sampled_product(Shape shape) {
  LargeProblem problem = large_product(matmul, shape);
  problem.sampling = {.blocks = 2, .steps_in_block = 5'000'000, .steps_in_launch = 20'000'000};
  problem.expected = ProductByRows(*problem.inputs[0], *problem.inputs[1], shape);
  return problem;
}

// A sample cannot tell whose job an unwritten element was. So the same launch with one slice for
// each tile shows which elements these blocks have.
void require_all_stored(const Observation& run, const LargeProblem& problem, Shape shape) {
  const LargeProblem brief = sampled_product({.m = shape.m, .n = shape.n, .k = 64});
  const Launch model = *kernels_run(sample_of(brief.solve, brief.sampling)).back().launch;
  const Launch launch = *kernels_run(run).back().launch;
  const bool is_alike = launch.symbol == model.symbol && launch.grid == model.grid;
  if (!is_alike || !last_launch_stands_alone(run, problem)) return;
  brief.outputs[0]->for_each_touched(model, Access::written, [&](std::size_t i) {
    if (problem.outputs[0]->was_touched(launch, Access::written, i)) return;
    fail(
        fmt::format("c[{}][{}] is never written, though its block writes it when k is 64.\nSend "
                    "every box of the last tile, however many slices the next one has.",
                    i / shape.n, i % shape.n));
  });
}

}  // namespace

TEST_CASE_METHOD(Check, "matmul is within tolerance", "[product][gpu]") {
  const Shape shape =
      GENERATE(Shape{256, 256, 64}, Shape{16, 16, 16}, Shape{144, 272, 80}, Shape{272, 48, 592},
               Shape{16, 16, 1808}, Shape{2448, 272, 16}, largest_output, largest);
  require_shape(matmul, shape);
}

TEST_CASE_METHOD(Check, "matmul is right with more tiles than multiprocessors",
                 "[tiles][gpu][slow]") {
  // The first shape goes round the ring, and the second fills every box.
  require_shape(matmul, GENERATE(Shape{17040, 16, 272}, Shape{17040, 256, 16}));
}

TEST_CASE_METHOD(Check, "matmul is right when a long tile follows another", "[long-tiles][slow]") {
  constexpr Shape shape{.m = longest_side, .n = 256, .k = 1616};  // 256 tiles of 26 slices
  CASE("m = {}, n = {}, k = {}", shape.m, shape.n, shape.k);
  const LargeProblem problem = sampled_product(shape);
  require_all_stored(require_right_in_sample(problem), problem, shape);
}

TEST_CASE_METHOD(Check, "embeds sm_90a", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_90a"}));
}

TEST_CASE_METHOD(Check, "one warp loads and the others multiply", "[roles][step:1]") {
  const Cost cost = require_product(matmul, marked_long);
  const auto sass = hopper_sass(cost);
  require_separate_roles(sass);
  const Cost one_slice = require_product(matmul, marked);
  // The producer's thread may come to the last barrier apart from its warp, and then counts again.
  REQUIRE_OR_SAY(cost.total.barriers <= one_slice.total.barriers + 16,
                 "Warps pass {} barriers when k is {}, and {} when it is {}; the target is at most "
                 "16 more.\n{}Inside the loops, wait only on the slots' mbarriers, so that no warp "
                 "waits for all the others.",
                 one_slice.total.barriers, marked.k, cost.total.barriers, marked_long.k,
                 lines_with(sass, {"BAR"}));
  REQUIRE_OR_SAY(sass.count("USETMAXREG.DEALLOC") > 0 && sass.count("USETMAXREG.TRY_ALLOC") > 0,
                 "The SASS does not move registers from the producer to the consumers. Begin "
                 "their branches with setmaxnreg.dec and setmaxnreg.inc, and keep the 1 in "
                 "__launch_bounds__(threads, 1).");
  require_wgmma_pipeline(cost);
}

TEST_CASE_METHOD(Check, "each multiprocessor has one block", "[persistent][step:2]") {
  const LargeProblem problem = large_product(matmul, largest);
  const auto launches = kernels_run(sample_of(problem.solve, problem.sampling));
  std::uint64_t blocks = 0;
  for (const Call& call : launches) blocks += blocks_in(*call.launch);
  REQUIRE_OR_SAY(blocks >= 120 && blocks <= multiprocessors,
                 "The largest product takes {} blocks; the target is 120 to {}.\n{}\nLaunch one "
                 "block for each multiprocessor, and let it go from tile to tile.",
                 blocks, multiprocessors,
                 at_line(launches.back().file, launches.back().line, "the launch is here"));
  require_all_multiprocessors(matmul);
}

TEST_CASE_METHOD(Check, "tiles that run together share their inputs", "[order][step:2][slow]") {
  const LargeProblem problem = large_product(matmul, largest);
  const Call first = kernels_run(sample_of(problem.solve, problem.sampling)).front();
  REQUIRE_OR_SAY(blocks_in(*first.launch) <= multiprocessors,
                 "There are more blocks than multiprocessors. Make the blocks persistent first.");
  // Every block runs, but only until its producer has asked for its first slice.
  const Observation run = sample_of(
      problem.solve,
      {.blocks = multiprocessors, .steps_in_block = 20'000, .steps_in_launch = 100'000'000});
  const Launch launch = *kernels_run(run).front().launch;
  const std::size_t rows = lines_read(launch, *problem.inputs[0], Lines::rows);
  const std::size_t columns = lines_read(launch, *problem.inputs[1], Lines::columns);
  const std::string figure =
      fmt::format("the blocks' first tiles need {} rows of a and {} columns of b", rows, columns);
  REQUIRE_OR_SAY(rows > 0 && columns > 0, "The blocks load nothing at their start.");
  REQUIRE_OR_SAY(rows + columns <= 6000,
                 "For the largest product, {}; the target is at most 6000 together.\nNumber the "
                 "tiles down the columns of a band of rows, so that those which run at the same "
                 "time form a rectangle that is about as high as it is wide.",
                 figure);
  note(figure);
}

TEST_CASE_METHOD(Check, "a cluster loads its part of b once", "[multicast][step:3]") {
  const Cost cost = require_product(matmul, marked_long);
  require_wgmma_pipeline(cost);
  require_mark(cost,
               {.what = "KiB read from global memory for each slice of each tile",
                .count = [](const Counters& c) { return c.bulk_load_bytes / 1024.0; },
                .per = marked_long.multiply_adds() / (128 * 256 * 64),
                .at_most = 32,
                .advice = "Two tiles below each other need the same four panels of b. Let each "
                          "block of a cluster ask for two of them, with multicast_panel."});
}

TEST_CASE_METHOD(Check, "a tile is stored while the next is multiplied", "[stores][step:4]") {
  const Cost cost = require_product(matmul, marked_long);
  require_mark(cost, {.what = "bytes stored to global memory by the threads themselves",
                      .count = [](const Counters& c) { return c.global_stores.bytes; },
                      .at_most = 0,
                      .advice = "Let the TMA store c: send each box through the warp's Outbox."});
  const auto sass = hopper_sass(cost);
  const std::size_t hidden = during_wgmma(sass, "UTMASTG").size();
  const std::string figure = fmt::format("{} boxes can be sent while a wgmma is under way", hidden);
  REQUIRE_OR_SAY(hidden >= 4,
                 "{}; the target is at least 4.\nKeep a tile's sums in a second Sums, and send "
                 "its boxes between the slices of the next tile.",
                 figure);
  REQUIRE_OR_SAY(sass.count("STL") <= 8,
                 "The SASS has {} STL, which store to local memory; the target is at most 8.\n{}"
                 "Send at least two boxes at once, give the consumers 240 registers, and unroll "
                 "every loop over boxes.",
                 sass.count("STL"), lines_with(sass, {"STL"}));
  note(figure);
}
