#include <set>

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

// The first and the last blocks stand for all, and run to their ends.
Observation sample_of_ends(const LargeProblem& problem) {
  return sample_of(problem.solve,
                   {.blocks = 2, .steps_in_block = 5'000'000, .steps_in_launch = 20'000'000});
}

// The rows of a, and so those of c, repeat after this many, which spares the reference most work.
constexpr std::size_t distinct_rows = 61;

// Gives random values to b, and to these rows of a. Returns the distinct rows of the product.
std::vector<float> fill_rows(const LargeProblem& problem, Shape shape,
                             const std::set<std::size_t>& rows) {
  const std::size_t n = shape.n;
  const std::size_t k = shape.k;
  const auto a = random_integers<float>(distinct_rows * k, -3, 3);  // Their sums are exact.
  const auto b = random_integers<float>(k * n, -3, 3);
  const auto store = [&](std::size_t input, std::size_t i, float value) {
    problem.inputs[input]->store(problem.inputs[input]->on_host(i), value);
  };
  for (const std::size_t row : rows) {
    for (std::size_t i = 0; i < k; ++i) store(0, row * k + i, a[row % distinct_rows * k + i]);
  }
  for (std::size_t i = 0; i < b.size(); ++i) store(1, i, b[i]);

  std::vector<float> product(distinct_rows * n);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const float factor = a[i];
    const float* from = &b[i % k * n];
    float* to = &product[i / k * n];
    for (std::size_t col = 0; col < n; ++col) to[col] += factor * from[col];
  }
  return product;
}

// Blocks that touch only a, b and c need no others, so they must get to their ends in a sample.
void require_finished(const Launch& launch) {
  const course::sim::Sample& sample = launch.profile.sample;
  if (sample.buffers.size() > 3 || launch.profile.total.global_atomics.requests > 0) return;
  for (const course::sim::SampledBlock& block : sample.blocks) {
    REQUIRE_OR_SAY(block.ending == course::sim::SampledBlock::Ending::finished,
                   "Block {} never gets to its end.\nDo the producer and the consumers go through "
                   "the same slices, and is each of them released?",
                   block.index);
  }
}

// A sample cannot tell whose job an unwritten element was. So the same launch with one slice for
// each tile first shows which elements the sampled blocks have.
void require_product_in_sample(Shape shape) {
  const std::size_t n = shape.n;
  const LargeProblem brief = large_product(matmul, {.m = shape.m, .n = shape.n, .k = 64});
  const Launch model = *kernels_run(sample_of_ends(brief)).back().launch;
  std::vector<std::size_t> elements;
  std::set<std::size_t> rows;
  brief.outputs[0]->for_each_touched(model, Access::written, [&](std::size_t i) {
    elements.push_back(i);
    rows.insert(i / n);
  });

  const LargeProblem problem = large_product(matmul, shape);
  const auto product = fill_rows(problem, shape, rows);
  const Observation run = sample_of_ends(problem);
  const Launch launch = *kernels_run(run).back().launch;
  require_finished(launch);
  if (launch.symbol != model.symbol || launch.grid != model.grid) {
    SKIP("The launch differs from that for k = 64, so a sample cannot tell what it should write.");
  }
  if (!last_launch_stands_alone(run, problem)) {
    SKIP("The first and the last blocks do not finish their tiles without the others.");
  }
  const LargeBytes& c = *problem.outputs[0];
  for (const std::size_t i : elements) {
    if (!c.was_touched(launch, Access::written, i)) {
      fail(
          fmt::format("c[{}][{}] is never written, though its block writes it when k is 64.\nSend "
                      "every box of the old tile, however many slices the new one has.",
                      i / n, i % n));
    }
    const double actual = c.load(c.on_host(i));
    const double expected = product[i % (distinct_rows * n)];
    if (actual == expected) continue;
    fail(
        fmt::format("c[{}][{}] is {}, and should be {}.\nLook at what a block carries from one "
                    "tile to the next, and at what it does between slices.",
                    i / n, i % n, actual, expected));
  }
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
  constexpr Shape shape{.m = longest_side, .n = 256, .k = 1776};  // 256 tiles of 28 slices
  CASE("m = {}, n = {}, k = {}", shape.m, shape.n, shape.k);
  require_product_in_sample(shape);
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
  require_mark(cost, {.what = "boxes may still be read from shared memory when their block ends",
                      .count = [](const Counters& c) { return c.unawaited_bulk_stores; },
                      .at_most = 0,
                      .advice = "Let each consumer warp call drain() after its last box."});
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
